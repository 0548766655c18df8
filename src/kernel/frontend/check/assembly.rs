//! Assembly statements. No instruction is read: what one does is taken from the operands and the clobbers.

use lang_c::ast;
use lang_c::span::Node;

use super::{Checked, Checker, Symbol, nothing, sequence};
use crate::kernel::frontend::syntax::{Extent, literal, marker};
use crate::kernel::frontend::tree::{Expr, ExprKind};
use crate::kernel::frontend::types::Type;
use crate::kernel::frontend::{Fault, library};

/// These do nothing to one thread.
const IDLE: [&str; 12] =
    ["nop", "pause", "mfence", "lfence", "sfence", "yield", "dmb", "dsb", "isb", "fence", "wfi", "wfe"];
const TRAPS: [&str; 4] = ["ud2", "ud2a", "udf", "unimp"];

type Operand = Node<ast::GnuAsmOperand>;

impl Checker {
    pub(super) fn assembly(&mut self, assembly: &ast::AsmStatement, at: Extent) -> Checked<Expr> {
        let (template, inputs, outputs, clobbers) = match assembly {
            ast::AsmStatement::GnuBasic(template) => (template, &[][..], &[][..], None),
            ast::AsmStatement::GnuExtended(own) => {
                (&own.template, &own.inputs[..], &own.outputs[..], Some(&own.clobbers))
            }
        };
        let text = literal::text(&template.node);
        self.note_assembly(&text, at);
        self.refuse_hidden_effects(&text, at)?;
        let first = instructions(&text).map(|words| words[0]).find(|mnemonic| !IDLE.contains(mnemonic));
        let (mut steps, mut values) = (Vec::new(), Vec::new());
        for input in inputs {
            let operand = self.expr(&input.node.variable_name)?;
            // An operand in memory may be too large to be a value, and no instruction need read it.
            let is_in_memory = operand.is_place() && constraints(input).trim_matches(['%', '&']) == "m";
            let value = if is_in_memory { self.address(operand)? } else { self.rvalue(operand)? };
            let (saving, saved) = self.save(value);
            steps.push(saving);
            values.push(saved);
        }
        if first.is_some_and(|first| TRAPS.contains(&first)) {
            return Ok(sequence(steps, self.call_model("__builtin_trap", Vec::new(), at)?));
        } else if first.is_some() {
            // gcc takes assembly without operands to clobber memory.
            let clobbers_memory =
                clobbers.is_none_or(|all| all.iter().any(|clobber| literal::text(&clobber.node) == "memory"));
            let mut arguments = vec![Expr::constant(clobbers_memory.into(), Type::int(), at)];
            arguments.extend(values.iter().filter(|value| value.ty.scalar().is_some()).cloned());
            for output in outputs.iter().filter(|output| constraints(output).starts_with('+')) {
                let value = self.value(&output.node.variable_name)?;
                arguments.extend((value.ty.pointee().is_some() && !value.has_effects).then_some(value));
            }
            steps.push(self.call_model(library::ASSEMBLY, arguments, at)?);
        }
        for (index, output) in outputs.iter().enumerate() {
            let target = self.expr(&output.node.variable_name)?;
            let tied = inputs.iter().position(|input| constraints(input) == index.to_string());
            let is_kept = constraints(output).starts_with('+') || constraints(output) == "=m";
            steps.push(match tied.filter(|&input| values[input].ty.matches(&target.ty.unqualified())) {
                Some(input) if first.is_none() => self.assign(target, values[input].clone(), at)?,
                _ if first.is_none() && is_kept => self.rvalue(target)?,
                _ if target.ty.scalar().is_none() => {
                    return Err(Fault::gap("assembly that writes a whole array or struct", at));
                }
                _ => {
                    let any = self.call_model(library::ASSEMBLY_OUTPUT, Vec::new(), at)?;
                    let any = Expr { ty: target.ty.unqualified(), ..any };
                    self.assign(target, any, at)?
                }
            });
        }
        Ok(Expr::new(ExprKind::Expansion(Box::new(sequence(steps, nothing(at)))), Type::void(), at))
    }

    /// The operands do not tell of a jump, or of what the text does with a symbol that it names.
    fn refuse_hidden_effects(&self, text: &str, at: Extent) -> Checked<()> {
        if text == marker::JUMP {
            return Err(Fault::gap("`asm goto`", at));
        }
        let is_symbol = |word: &&str| {
            matches!(self.unit.scopes[0].names.get(*word), Some(Symbol::Object(..) | Symbol::Routine(..)))
        };
        // The operands of these name the processor's own registers.
        let mut others = instructions(text)
            .filter(|words| !["mrs", "msr", "csr"].iter().any(|stem| words[0].to_lowercase().starts_with(stem)));
        match others.find_map(|words| words[1..].iter().copied().find(is_symbol)) {
            Some(name) => Err(Fault::gap(format!("assembly that names `{name}`"), at)),
            None => Ok(()),
        }
    }
}

fn constraints(operand: &Operand) -> String {
    literal::text(&operand.node.constraints.node)
}

/// The words of each statement that has any, without its labels and comments.
fn instructions(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let statements = text.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(|line| line.split(';'));
    let words = statements.map(|statement| {
        let words = statement.split(|character: char| !character.is_alphanumeric() && !"_.%:".contains(character));
        words.filter(|word| !word.is_empty()).skip_while(|word| word.ends_with(':')).collect::<Vec<_>>()
    });
    words.filter(|words| !words.is_empty())
}
