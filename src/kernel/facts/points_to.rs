//! Points-to classes by unification (Steensgaard, 1996).
//!
//! If a pointer has an object, that object's site is in the pointer's class. This holds by induction on a run, since
//! each operation that moves a pointer unifies the classes at both ends: an assignment, an argument, a result, an
//! allocation, a store and a copy. Arithmetic keeps the object. A pointer that is made from an integer has the class
//! [`EXPOSED`], which is unified with that of each pointer that becomes an integer.

use index_vec::define_index_type;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::kernel::program::{Choice, Expr, ExprKind, Op, Program, SiteId, Ty, VarId, flows};

define_index_type! { pub(crate) struct ClassId = u32; }

/// The initial classes are [`EXPOSED`], then one for each variable, then one for each site.
pub(super) struct PointsTo {
    classes: UnionFind<usize>,
    first_site: usize,
    /// What the pointers that are stored in a class point to.
    contents: FxHashMap<ClassId, ClassId>,
    /// The classes of the pointers that become integers. They are unified with [`EXPOSED`] only if `converts_back`.
    exposed: Vec<ClassId>,
    /// Whether the program makes pointers from numbers other than constants.
    pub converts_back: bool,
    /// Whether an integer may be the address of an object that the program never converted.
    guesses_addresses: bool,
}

/// The class of the pointers that are made from integers.
const EXPOSED: ClassId = ClassId::from_raw_unchecked(0);

/// The variable, if the operation gives it a pointer made from an arbitrary integer.
pub(super) fn arbitrary_pointer(program: &Program, op: &Op) -> Option<VarId> {
    match op {
        Op::Havoc { target, choice } if *choice != Choice::Uninitialised => {
            Some(*target).filter(|&target| program.variables[target].ty == Ty::Pointer)
        }
        _ => None,
    }
}

impl PointsTo {
    pub fn of(program: &Program) -> Self {
        let first_site = 1 + program.variables.len();
        let classes = UnionFind::new(first_site + program.sites.len());
        let mut this = Self {
            classes,
            first_site,
            contents: FxHashMap::default(),
            exposed: Vec::new(),
            converts_back: false,
            guesses_addresses: program.is_strict(),
        };
        for edge in &program.edges {
            this.note(program, &edge.op);
        }
        this.join_exposed();
        this
    }

    pub fn of_variable(&self, variable: VarId) -> ClassId {
        self.root(ClassId::new(1 + variable.index()))
    }

    pub fn of_site(&self, site: SiteId) -> ClassId {
        self.root(ClassId::new(self.first_site + site.index()))
    }

    /// `None` if the pointer never has an object.
    pub fn of_pointer(&self, pointer: &Expr) -> Option<ClassId> {
        match &pointer.kind {
            _ if pointer.ty != Ty::Pointer => None,
            ExprKind::Var(variable) => Some(self.of_variable(*variable)),
            ExprKind::Address(site) => Some(self.of_site(*site)),
            ExprKind::Load(address) => Some(self.root(*self.contents.get(&self.of_pointer(address)?)?)),
            ExprKind::Cast(integer) if integer.ty != Ty::Pointer => {
                integer.integer().is_none().then(|| self.root(EXPOSED))
            }
            ExprKind::Cast(pointer) | ExprKind::Offset { pointer, .. } => self.of_pointer(pointer),
            _ => None,
        }
    }

    pub fn exposes_objects(&self) -> bool {
        !self.exposed.is_empty() || (self.guesses_addresses && self.converts_back)
    }

    /// Records that the pointers stored in this class are also read or written as numbers.
    pub fn mix(&mut self, class: ClassId) {
        let content = self.content(class);
        self.exposed.push(content);
        self.converts_back = true;
        self.join_exposed();
    }

    pub fn root(&self, class: ClassId) -> ClassId {
        ClassId::new(self.classes.find(class.index()))
    }

    fn note(&mut self, program: &Program, op: &Op) {
        for expression in op.expressions() {
            expression.walk(&mut |part| self.note_expression(part));
        }
        flows(program, op, |target, value| self.unify(Some(self.of_variable(target)), self.of_pointer(value)));
        if let Some(target) = arbitrary_pointer(program, op) {
            self.converts_back = true;
            self.unify(Some(self.of_variable(target)), Some(EXPOSED));
        }
        match op {
            Op::Allocate { target, site, .. } => self.unify(Some(self.of_variable(*target)), Some(self.of_site(*site))),
            Op::Store { address, value } if value.ty == Ty::Pointer => {
                let content = self.of_pointer(address).map(|class| self.content(class));
                self.unify(content, self.of_pointer(value));
            }
            Op::Copy { destination, source, .. } => self.unify(self.of_pointer(destination), self.of_pointer(source)),
            _ => {}
        }
    }

    fn note_expression(&mut self, expression: &Expr) {
        match (&expression.kind, expression.ty == Ty::Pointer) {
            (ExprKind::Load(address), true) => drop(self.of_pointer(address).map(|class| self.content(class))),
            (ExprKind::Cast(integer), true) => {
                self.converts_back |= integer.ty != Ty::Pointer && integer.integer().is_none()
            }
            (ExprKind::Cast(pointer), false) => self.exposed.extend(self.of_pointer(pointer)),
            _ => {}
        }
    }

    fn join_exposed(&mut self) {
        if self.converts_back {
            self.exposed.clone().into_iter().for_each(|class| self.unify(Some(class), Some(EXPOSED)));
        }
    }

    fn content(&mut self, class: ClassId) -> ClassId {
        *self.contents.entry(self.root(class)).or_insert_with(|| ClassId::new(self.classes.new_set()))
    }

    fn unify(&mut self, a: Option<ClassId>, b: Option<ClassId>) {
        let Some((a, b)) = a.zip(b).map(|(a, b)| (self.root(a), self.root(b))).filter(|(a, b)| a != b) else { return };
        let (first, second) = (self.contents.remove(&a), self.contents.remove(&b));
        self.classes.union(a.index(), b.index());
        self.contents.extend(first.or(second).map(|content| (self.root(a), content)));
        self.unify(first, second);
    }
}
