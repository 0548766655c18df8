//! Shapes as graphs, with the source's names for variables and members.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::kernel::logic::Range;
use crate::kernel::program::{Form, Program, TypeId};
use crate::kernel::shape::{Life, Pointer, SHADOW, Shape, Target, Value, variable_of};

#[derive(Debug, Default, Serialize)]
pub(crate) struct ShapeGraph {
    nodes: Vec<Node>,
    edges: Vec<Arrow>,
}

#[derive(Debug, Serialize)]
struct Node {
    lines: Vec<String>,
    /// Whether it stands for any number of objects.
    is_summary: bool,
}

#[derive(Debug, Serialize)]
struct Arrow {
    from: usize,
    to: usize,
    label: String,
    /// Whether the cell may also hold something else.
    is_optional: bool,
}

impl ShapeGraph {
    /// The first node has the variables, and the others are the shape's objects.
    pub fn of(program: &Program, shape: &Shape) -> Self {
        let (types, mut graph) = (types_of(program, shape), Self::default());
        let variables =
            shape.variables.iter().map(|(&key, value)| (&program.variables[variable_of(program, key)], value));
        let declared = variables.filter(|(variable, _)| variable.declaration.is_some());
        graph.add(
            program,
            shape,
            "variables".into(),
            false,
            declared.map(|(own, value)| (own.name.clone(), std::slice::from_ref(value))),
        );
        for (&target, object) in &shape.objects {
            let name = |offset| {
                types.get(&target).and_then(|&ty| member(program, ty, offset)).map_or(format!("+{offset}"), |own| own.0)
            };
            let title = match (target, object.header.life) {
                (Target::Static(site), _) => program.sites[site as usize].name.clone(),
                (_, Life::JustOver | Life::Over) => "freed".into(),
                (_, Life::Heap) => {
                    format!("{} bytes{}", range(object.header.size), if target.is_tree() { " each" } else { "" })
                }
                _ => "local".into(),
            };
            let title = title + &object.header.binder.map(|rank| format!(", owner {rank}")).unwrap_or_default();
            let cells = object.cells.range(..SHADOW).map(|(&offset, cell)| (name(offset), &cell.values[..]));
            graph.add(program, shape, title, target.is_tree(), cells);
        }
        graph
    }

    fn add<'a>(
        &mut self,
        program: &Program,
        shape: &Shape,
        title: String,
        is_summary: bool,
        cells: impl Iterator<Item = (String, &'a [Value])>,
    ) {
        let (from, mut lines) = (self.nodes.len(), vec![title]);
        for (name, values) in cells {
            let mut texts = Vec::new();
            for &value in values {
                match value {
                    Value::Pointer(Pointer { target, .. })
                        if let Some(index) = shape.objects.keys().position(|&own| own == target) =>
                    {
                        self.edges.push(Arrow {
                            from,
                            to: 1 + index,
                            label: name.clone(),
                            is_optional: values.len() > 1,
                        });
                    }
                    Value::Pointer(Pointer { target: Target::Static(site), .. }) => {
                        texts.push(format!("&{}", program.sites[site as usize].name))
                    }
                    Value::Pointer(Pointer { target: Target::Binder(rank), .. }) => texts.push(format!("owner {rank}")),
                    Value::Pointer(_) => texts.push("freed".into()),
                    Value::Back(_) => texts.push("back".into()),
                    Value::Number(own) => texts.push(range(own)),
                    Value::Any => texts.push("any".into()),
                }
            }
            let more = if texts.len() < values.len() { " or →" } else { "" };
            lines.extend((!texts.is_empty()).then(|| format!("{name}: {}{more}", texts.join(" or "))));
        }
        self.nodes.push(Node { lines, is_summary });
    }
}

impl std::fmt::Display for ShapeGraph {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.nodes.iter().enumerate().try_for_each(|(index, node)| {
            let arrows =
                self.edges.iter().filter(|edge| edge.from == index).map(|edge| format!("{} → {}", edge.label, edge.to));
            write!(formatter, "\n{index}. {}", node.lines.iter().cloned().chain(arrows).join("; "))
        })
    }
}

fn range(Range { low, high }: Range) -> String {
    if low == high { low.to_string() } else { format!("{low}…{high}") }
}

/// The types of the objects to whose starts declared pointers lead, directly or not.
fn types_of(program: &Program, shape: &Shape) -> BTreeMap<Target, TypeId> {
    let declared = |(&key, &value)| {
        Some((value, program.declarations[program.variables[variable_of(program, key)].declaration?].ty))
    };
    let (mut pending, mut types): (Vec<(Value, TypeId)>, _) =
        (shape.variables.iter().filter_map(declared).collect(), BTreeMap::new());
    while let Some((value, ty)) = pending.pop() {
        let Some(Pointer { target, .. }) = value.pointer().filter(|own| own.offset.constant() == Some(0)) else {
            continue;
        };
        let Some(object) = shape.objects.get(&target).filter(|_| !types.contains_key(&target)) else { continue };
        // The variable of an object that lies in memory holds its address.
        let ty = if let Form::Pointer(pointee) = program.types[ty].form { pointee } else { ty };
        if let Form::Record(_) = program.types[ty].form {
            types.insert(target, ty);
            for (&offset, cell) in &object.cells {
                pending.extend(
                    member(program, ty, offset).iter().flat_map(|own| cell.values.iter().map(|&value| (value, own.1))),
                );
            }
        }
    }
    types
}

/// The name and the type of the scalar at this offset of a struct.
fn member(program: &Program, ty: TypeId, offset: u64) -> Option<(String, TypeId)> {
    let Form::Record(members) = &program.types[ty].form else { return (offset == 0).then_some((String::new(), ty)) };
    let own = members.iter().rfind(|own| own.offset <= offset)?;
    let (inner, ty) = member(program, own.ty, offset - own.offset)?;
    Some((own.name.iter().chain([&inner]).filter(|part| !part.is_empty()).join("."), ty))
}
