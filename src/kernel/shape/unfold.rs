//! Splits a shape by what one cell holds, and takes the object that it leads to out of its tree.

use std::collections::BTreeMap;

use super::references::BINDERS;
use super::step::Trouble;
use super::{Object, Pointer, References, Shape, Target, Value};

impl Shape {
    /// Shapes that together cover this one, and in which the cell is one step nearer to a plain value.
    pub(super) fn unfold(mut self, owner: Target, offset: u64) -> Result<Vec<Self>, Trouble> {
        self.require_few_roots()?;
        match self.objects[&owner].cells[&offset].values[..] {
            [Value::Back(_)] => self.unfold_backwards(owner, offset),
            [Value::Pointer(pointer @ Pointer { target: Target::Tree(_), .. })] => {
                let target = self.instantiate(self.objects[&pointer.target].clone());
                self.set(owner, offset, Value::Pointer(Pointer { target, ..pointer }));
                Ok(vec![self])
            }
            [Value::Pointer(pointer @ Pointer { target, link: Some(link), .. })] => {
                let Some(back) = self.cell_mut(target, link) else { return Ok(Vec::new()) };
                let plain =
                    |value: &Value| if let Value::Back(at) = value { Some(Value::at(owner, *at)) } else { None };
                back.values = back.values.iter().filter_map(plain).collect();
                self.set(owner, offset, Value::Pointer(Pointer { link: None, ..pointer }));
                Ok(self.without_links(target, link).into_iter().collect())
            }
            ref values => Ok(values.iter().map(|&value| self.with(owner, offset, value)).collect()),
        }
    }

    /// One shape for each place where the link to the cell may be. In each, it is in a root.
    fn unfold_backwards(&self, target: Target, link: u64) -> Result<Vec<Self>, Trouble> {
        let mut shapes = Vec::new();
        for (&source, object) in &self.objects {
            let cells =
                object.cells.iter().flat_map(|(&offset, cell)| cell.values.iter().map(move |&value| (offset, value)));
            for (offset, value) in cells.filter(|&(_, value)| is_link(value, target, link)) {
                let (mut shape, mut root) = (self.clone(), source);
                if source.is_tree() {
                    if References::of(self).in_object(object).possibly & BINDERS != 0 {
                        return Err(Trouble::Unsupported("a pointer from a nested list to the outside"));
                    }
                    root = shape.instantiate(object.clone());
                    // Any pointer to such a tree may be the one that leads to the object which was taken out.
                    for cell in shape.cells_mut() {
                        let pointers =
                            cell.values.iter().filter_map(|value| value.pointer()).filter(|own| own.target == source);
                        let new: Vec<_> = pointers.map(|own| Value::Pointer(Pointer { target: root, ..own })).collect();
                        cell.values.extend(new);
                    }
                }
                shapes.extend(shape.with(root, offset, value).unfold(root, offset)?);
            }
        }
        Ok(shapes)
    }

    /// Adds a single object like the root of a tree.
    fn instantiate(&mut self, mut object: Object) -> Target {
        let binder = object.header.binder.take().map(Target::Binder);
        let scope = binder.map(|binder| (binder, References::of(self).leading_to(self, &object, binder)));
        let target = self.add(Target::Single, object);
        scope.into_iter().for_each(|(binder, scope)| self.redirect(target, scope, binder, target));
        target
    }

    /// Gives the root its own copies of some trees below it, and changes a target in all of those.
    pub(super) fn redirect(&mut self, root: Target, scope: Vec<Target>, from: Target, to: Target) {
        let copy = |tree| (tree, self.add(Target::Tree, self.objects[&tree].clone()));
        let mut renamed: BTreeMap<_, _> = scope.into_iter().map(copy).collect();
        let changed: Vec<_> = renamed.values().copied().chain([root]).collect();
        renamed.insert(from, to);
        let objects = self.objects.iter_mut().filter(|(target, _)| changed.contains(target));
        for pointer in objects.flat_map(|(_, object)| object.pointers_mut()) {
            pointer.target = *renamed.get(&pointer.target).unwrap_or(&pointer.target);
        }
    }

    /// Leaves out the states that have a link to the cell. `None` if no state is left.
    fn without_links(mut self, target: Target, link: u64) -> Option<Self> {
        self.objects.values_mut().for_each(|object| object.forget(|value| is_link(value, target, link)));
        let mut finite = Vec::new();
        let ends = |value: Value, finite: &[Target]| {
            value.pointer().is_none_or(|own| !own.target.is_tree() || finite.contains(&own.target))
        };
        let is_finite = |object: &Object, finite: &[Target]| {
            object.cells.values().all(|cell| cell.values.iter().any(|&value| ends(value, finite)))
        };
        while let Some((tree, _)) =
            self.trees().find(|(tree, object)| !finite.contains(tree) && is_finite(object, &finite))
        {
            finite.push(tree);
        }
        self.objects.retain(|target, _| !target.is_tree() || finite.contains(target));
        self.objects.values_mut().for_each(|object| object.forget(|value| !ends(value, &finite)));
        let is_possible = self.roots().all(|(_, object)| is_finite(object, &finite));
        is_possible.then_some(self)
    }

    pub(super) fn set(&mut self, owner: Target, offset: u64, value: Value) {
        self.cell_mut(owner, offset).into_iter().for_each(|cell| cell.values = vec![value]);
    }

    fn with(&self, owner: Target, offset: u64, value: Value) -> Self {
        let mut shape = self.clone();
        shape.set(owner, offset, value);
        shape
    }
}

impl Object {
    fn forget(&mut self, is_impossible: impl Fn(Value) -> bool) {
        self.cells.values_mut().for_each(|cell| cell.values.retain(|&value| !is_impossible(value)));
    }
}

fn is_link(value: Value, target: Target, link: u64) -> bool {
    value.pointer().is_some_and(|own| own.target == target && own.link == Some(link))
}
