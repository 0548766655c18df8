//! GNU C's nested functions, by lambda lifting (Johnsson, 1985). Each becomes a static function whose first parameters
//! stand for the locals that it may use of the functions around it.

use std::rc::Rc;

use itertools::Itertools;
use lang_c::ast::{self, Expression, StorageClassSpecifier as Class};
use lang_c::span::Node;
use rustc_hash::FxHashMap;

use super::declarators::Specifiers;
use crate::kernel::frontend::Fault;
use crate::kernel::frontend::check::{Checked, Checker, Symbol, sequence};
use crate::kernel::frontend::syntax::{self, Extent, literal, marker};
use crate::kernel::frontend::tree::{
    Binding, Block, Body, Duration, Effects, Entity, Expr, ExprKind, Initializer, LabelId, Local, ObjectId, Routine,
    RoutineId, Statement, StatementKind, Use,
};
use crate::kernel::frontend::types::{Integer, Length, Promises, Signature, Type, TypeKind};

pub(in crate::kernel::frontend) struct Nested {
    lifted: RoutineId,
    /// As the source declares it.
    signature: Rc<Signature>,
    captures: Captures,
    /// A local of the function that defines it, which says whether this call of that function has taken its address.
    is_bound: ObjectId,
}

#[derive(Clone, Default)]
struct Captures {
    /// Each is passed by its address.
    objects: Vec<ObjectId>,
    /// The lengths of their variable arrays, which are passed by value.
    lengths: Vec<ObjectId>,
    jumps: Vec<Jump>,
}

/// A label of an outer function. A `goto` to it is a `longjmp` with this buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Jump {
    label: LabelId,
    owner: RoutineId,
    buffer: ObjectId,
}

/// How the nested function that is being checked gets at what it has captured.
#[derive(Default)]
pub(in crate::kernel::frontend::check) struct Closure {
    parameters: FxHashMap<ObjectId, ObjectId>,
    jumps: Vec<Jump>,
}

/// The body, if the initialiser is what that of a nested function was rewritten to.
pub(super) fn body_of(item: &ast::InitDeclarator) -> Option<&Node<ast::Statement>> {
    let ast::Initializer::Expression(value) = &item.initializer.as_ref()?.node else { return None };
    let Expression::Call(call) = &value.node else { return None };
    match (&call.node.callee.node, &call.node.arguments[..]) {
        (Expression::Identifier(name), [Node { node: Expression::Statement(body), .. }]) => {
            (name.node.name == marker::NESTED).then_some(body)
        }
        _ => None,
    }
}

impl Checker {
    pub(super) fn nested_function(
        &mut self,
        specifiers: &Specifiers,
        item: &Node<ast::InitDeclarator>,
        body: &Node<ast::Statement>,
    ) -> Checked<()> {
        let at = self.at(item.span);
        let is_bound = self.add_object("(bound)".into(), Integer::BOOL.into(), Duration::Automatic);
        let initializer = Some(Initializer::whole(Expr::constant(0, Integer::BOOL, at)));
        let local =
            Local { object: is_bound, size: None, initializer, is_circular: false, is_hoisted: false, cleanup: None };
        self.function(at)?.prologue.push(Statement { kind: StatementKind::Declare(Box::new(local)), at });
        let captures = self.captures(item, is_bound, at)?;
        let mut closure = Closure { parameters: FxHashMap::default(), jumps: captures.jumps.clone() };
        let originals = captures.lengths.iter().chain(&captures.objects).copied().collect_vec();
        for (position, &original) in originals.iter().enumerate() {
            let ty = closure.translate(&self.tree.objects[original].ty);
            let ty = if position < captures.lengths.len() { ty } else { ty.pointer() };
            closure.parameters.insert(original, self.add_object(String::new(), ty, Duration::Automatic));
        }
        let hidden = originals.iter().map(|original| closure.parameters[original]).collect_vec();

        let outer = (std::mem::replace(&mut self.unit.closure, closure), std::mem::take(&mut self.unit.uses));
        let lengths = std::mem::take(&mut self.unit.lengths);
        self.unit.outer_functions.extend(self.unit.function.take());
        let outcome = self.lift(specifiers, (item, body), (captures, hidden), is_bound);
        self.unit.function = self.unit.outer_functions.pop();
        (self.unit.closure, self.unit.uses, self.unit.lengths) = (outer.0, outer.1, lengths);
        outcome
    }

    fn lift(
        &mut self,
        specifiers: &Specifiers,
        (item, body): (&Node<ast::InitDeclarator>, &Node<ast::Statement>),
        (captures, hidden): (Captures, Vec<ObjectId>),
        is_bound: ObjectId,
    ) -> Checked<()> {
        let at = self.at(item.span);
        let mut declared = self.declarator(specifiers, Some(&item.node.declarator), at)?;
        let signature = declared.ty.signature().cloned().ok_or_else(|| Fault::unreadable(at))?;
        let (attributes, never_returns) = (&declared.attributes, signature.promises.never_returns);
        let is_plain = signature.promises == Promises { never_returns, ..Promises::default() }
            && attributes.constructor.or(attributes.destructor).is_none()
            && specifiers.storage.as_ref().is_none_or(|class| *class == Class::Auto);
        if !is_plain || self.scope().names.contains_key(&declared.name) {
            return Err(Fault::gap("a nested function with attributes or an earlier declaration", at));
        }
        let mut parameters = declared.parameters.take().unwrap_or_default();
        self.old_style_parameters(&mut parameters, &[])?;
        parameters.objects.splice(..0, hidden.iter().copied());
        let types = hidden.iter().map(|&parameter| self.tree.objects[parameter].ty.clone());
        let types = signature.parameters.clone().map(|own| types.chain(own).collect());
        let whole = Rc::new(Signature { parameters: types, ..(*signature).clone() });
        let lifted = self.add_routine(literal::decode_name(&declared.name), whole.clone());
        self.apply_attributes(Entity::Routine(lifted), &declared);
        let symbol = match hidden.is_empty() {
            true => Symbol::Routine(lifted, signature),
            false => Symbol::Nested(Rc::new(Nested { lifted, signature, captures, is_bound })),
        };
        self.scope().names.insert(declared.name.clone(), symbol);
        let body = self.function_body(lifted, &declared.name, &whole, parameters, body);
        self.tree.routines[lifted].body = Some(Body { at, ..body });
        Ok(())
    }

    fn add_routine(&mut self, name: String, signature: Rc<Signature>) -> RoutineId {
        let (promises, never_returns) = (signature.promises.clone(), signature.promises.never_returns);
        let routine =
            Routine { binding: Some(Binding::Strong), promises, never_returns, ..self.new_routine(name, signature) };
        let id = self.tree.routines.push(routine);
        self.nested_routines.insert(id);
        id
    }

    /// All that the names in the function's text may stand for. To capture too much does no harm.
    fn captures(&mut self, item: &Node<ast::InitDeclarator>, is_bound: ObjectId, at: Extent) -> Checked<Captures> {
        let names = syntax::names(&self.unit.text[item.span.start..item.span.end]).collect_vec();
        let mut captures = Captures::default();
        for name in names.iter().unique() {
            match self.lookup(name) {
                Some(&Symbol::Object(object, _))
                    if matches!(self.tree.objects[object].duration, Duration::Automatic) =>
                {
                    captures.objects.push(object)
                }
                Some(Symbol::Nested(other)) => {
                    captures.objects.extend(&other.captures.objects);
                    captures.jumps.extend(&other.captures.jumps);
                }
                Some(Symbol::Typedef(ty)) if ty.last_variable_length().is_some() => {
                    return Err(Fault::gap("an outer function's type of variable length in a nested function", at));
                }
                _ => {}
            }
        }
        for (_, name) in names.iter().tuple_windows().filter(|(word, _)| *word == "goto").unique() {
            let Some((label, owner)) = self.local_label(name) else { continue };
            let inherited = self.unit.closure.jumps.iter().find(|jump| jump.label == label).copied();
            let jump = inherited.unwrap_or_else(|| {
                let buffer = self.hidden_object("(jump)", Type::void().pointer().array(Length::Fixed(4)));
                Jump { label, owner, buffer }
            });
            captures.objects.push(jump.buffer);
            captures.jumps.push(jump);
        }
        // It may take its own address.
        captures.objects.extend((!captures.objects.is_empty()).then_some(is_bound));
        let objects = captures.objects.into_iter().unique().collect_vec();
        let lengths =
            objects.iter().flat_map(|&object| variable_lengths(&self.tree.objects[object].ty)).unique().collect();
        Ok(Captures { objects, lengths, jumps: captures.jumps.into_iter().unique().collect() })
    }

    /// The place of a named object, which may belong to an outer function.
    pub fn named_place(&mut self, object: ObjectId, ty: Type, at: Extent) -> Checked<Expr> {
        let own = self.unit.closure.parameters.get(&object).copied();
        self.unit.uses.push(Use::Object(own.unwrap_or(object)));
        let Some(parameter) = own else { return Ok(Expr::new(ExprKind::Object(object), ty, at)) };
        let pointer = self.rvalue(self.object_place(parameter, at))?;
        Ok(Expr::new(ExprKind::Deref(Box::new(pointer)), self.unit.closure.translate(&ty), at))
    }

    fn address_of_captured(&mut self, object: ObjectId, at: Extent) -> Checked<Expr> {
        let place = self.named_place(object, self.tree.objects[object].ty.clone(), at)?;
        self.address(place)
    }

    /// The steps that let the function jump to the labels of the one under way, and its first arguments.
    fn hidden_arguments(
        &mut self,
        Captures { objects, lengths, jumps }: &Captures,
        at: Extent,
    ) -> Checked<[Vec<Expr>; 2]> {
        let (mut steps, mut arguments) = (Vec::new(), Vec::new());
        let current = self.function(at)?.routine;
        for jump in jumps.iter().filter(|jump| jump.owner == current) {
            let buffer = self.address_of_captured(jump.buffer, at)?;
            let condition = self.call_model("setjmp", vec![buffer], at)?;
            let then = block(self.goto(jump.label, at)?, at);
            let landing = block(StatementKind::If { condition, then, otherwise: Block::default() }, at);
            steps.push(Expr::new(ExprKind::Block(landing), Type::void(), at));
        }
        for length in lengths {
            let own = *self.unit.closure.parameters.get(length).unwrap_or(length);
            arguments.push(self.rvalue(self.object_place(own, at))?);
        }
        for &object in objects {
            arguments.push(self.address_of_captured(object, at)?);
        }
        Ok([steps, arguments])
    }

    pub fn call_nested(&mut self, nested: &Nested, own: &[Node<Expression>], at: Extent) -> Checked<Expr> {
        let [steps, mut arguments] = self.hidden_arguments(&nested.captures, at)?;
        arguments.extend(self.values(own)?);
        Ok(sequence(steps, self.call_routine(nested.lifted, arguments, at)?))
    }

    fn call_routine(&mut self, routine: RoutineId, arguments: Vec<Expr>, at: Extent) -> Checked<Expr> {
        let callee = self.designator(Symbol::Routine(routine, self.tree.routines[routine].signature.clone()), at)?;
        self.call_with(callee, arguments, at)
    }

    /// The function as a value. Its trampoline finds the hidden arguments in statics, so only one call of the outer
    /// function may ask for it.
    pub fn nested_designator(&mut self, nested: &Nested, at: Extent) -> Checked<Expr> {
        let (trampoline, statics) = match self.trampolines.get(&nested.lifted) {
            Some(known) => known.clone(),
            None => self.add_trampoline(nested, at)?,
        };
        let [steps, arguments] = self.hidden_arguments(&nested.captures, at)?;
        let flags = vec![self.address_of_captured(nested.is_bound, at)?, self.address_of_captured(statics[0], at)?];
        let mut binding = vec![self.call_model("__mc_bind_trampoline", flags, at)?];
        for (&object, argument) in statics[1..].iter().zip(arguments) {
            let target = self.named_place(object, self.tree.objects[object].ty.clone(), at)?;
            binding.push(self.assign(target, argument, at)?);
        }
        let function = self.designator(Symbol::Routine(trampoline, nested.signature.clone()), at)?;
        let (ty, address) = (function.ty.clone(), self.address(function)?);
        let address = Expr::new(ExprKind::Expansion(Box::new(sequence(binding, address))), ty.clone().pointer(), at);
        Ok(Expr::new(ExprKind::Deref(Box::new(sequence(steps, address))), ty, at))
    }

    /// Also gives its statics: whether it is in use, and then the hidden arguments.
    fn add_trampoline(&mut self, nested: &Nested, at: Extent) -> Checked<(RoutineId, Vec<ObjectId>)> {
        let Nested { lifted, signature, captures, .. } = nested;
        let parameters = signature.parameters.clone().filter(|_| !signature.is_variadic);
        let (Some(parameters), true) = (parameters, captures.lengths.is_empty() && !signature.result.is_record())
        else {
            return Err(Fault::gap("the address of a nested function of this type", at));
        };
        let pointers = captures.objects.iter().map(|&object| self.tree.objects[object].ty.clone().pointer());
        let zeroed = || Duration::Static { initializer: None, uses: Vec::new(), is_weak: false };
        let types = [Integer::BOOL.into()].into_iter().chain(pointers).collect_vec();
        let statics = types.into_iter().map(|ty| self.add_object("(trampoline)".into(), ty, zeroed())).collect_vec();
        let parameters =
            parameters.into_iter().map(|ty| self.add_object(String::new(), ty, Duration::Automatic)).collect_vec();
        let earlier = self.unit.uses.len();
        let mut read = |&object: &ObjectId| {
            let place = self.named_place(object, self.tree.objects[object].ty.clone(), at)?;
            self.rvalue(place)
        };
        let arguments = statics[1..].iter().chain(&parameters).map(&mut read).try_collect()?;
        let call = self.call_routine(*lifted, arguments, at)?;
        let kind = if call.ty.is_void() { StatementKind::Expr(call) } else { StatementKind::Return(Some(call)) };
        let (uses, effects) =
            (self.unit.uses.split_off(earlier), Effects { reads_outside: true, ..Effects::default() });
        let body =
            Body { parameters, variadic: None, block: block(kind, at), uses, effects, addressed_labels: None, at };
        let trampoline = self.add_routine(self.tree.routines[*lifted].name.clone(), signature.clone());
        self.tree.routines[trampoline].body = Some(body);
        self.trampolines.insert(*lifted, (trampoline, statics.clone()));
        Ok((trampoline, statics))
    }

    /// A `goto` to a label of an outer function, if the label is one.
    pub fn jump_outwards(&mut self, label: LabelId, at: Extent) -> Checked<Option<Expr>> {
        let Some(jump) = self.unit.closure.jumps.iter().find(|jump| jump.label == label) else { return Ok(None) };
        let buffer = self.address_of_captured(jump.buffer, at)?;
        self.call_model("longjmp", vec![buffer, Expr::constant(1, Type::int(), at)], at).map(Some)
    }
}

impl Closure {
    /// The type with this function's copies of its variable lengths.
    fn translate(&self, ty: &Type) -> Type {
        let kind = match &ty.kind {
            TypeKind::Array(element, Length::Variable(length)) => {
                let length = *self.parameters.get(length).unwrap_or(length);
                TypeKind::Array(self.translate(element).into(), Length::Variable(length))
            }
            TypeKind::Array(element, length) => TypeKind::Array(self.translate(element).into(), *length),
            TypeKind::Pointer(pointee) => TypeKind::Pointer(self.translate(pointee).into()),
            TypeKind::Function(signature) if ty.last_variable_length().is_some() => TypeKind::Function(
                Signature { result: self.translate(&signature.result), ..(**signature).clone() }.into(),
            ),
            other => other.clone(),
        };
        Type { kind, ..ty.clone() }
    }
}

fn variable_lengths(ty: &Type) -> Vec<ObjectId> {
    let inner = ty.element().or(ty.pointee()).or(ty.signature().map(|signature| &signature.result));
    let own = if let TypeKind::Array(_, Length::Variable(length)) = ty.kind { Some(length) } else { None };
    own.into_iter().chain(inner.map(variable_lengths).unwrap_or_default()).collect()
}

fn block(kind: StatementKind, at: Extent) -> Block {
    Block { statements: vec![Statement { kind, at }], hoisted: Vec::new(), at }
}
