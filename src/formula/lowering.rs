//! From a formula's terms to the operations of a graph.

use super::graph::{Graph, Id, Input};
use super::operator::Operator::{self, *};
use super::syntax::{self, Mistake, Term};
use crate::config::limits::FORMULA_TERMS;
use crate::config::{Complaint, closest, excerpt};

/// The names that a formula may use.
pub trait Vocabulary<I> {
    fn name(&mut self, graph: &mut Graph<I>, name: &str) -> Result<Id, Complaint>;
    fn distance(&mut self, graph: &mut Graph<I>, to: [Id; 2]) -> Result<Id, Complaint>;
}

/// With the least and the most operands of each.
const FUNCTIONS: [(&str, usize, usize); 14] = [
    ("if", 3, 3),
    ("min", 2, usize::MAX),
    ("max", 2, usize::MAX),
    ("abs", 1, 1),
    ("sqrt", 1, 1),
    ("exp", 1, 1),
    ("ln", 1, 1),
    ("sin", 1, 1),
    ("cos", 1, 1),
    ("tan", 1, 1),
    ("atan", 1, 1),
    ("tanh", 1, 1),
    ("floor", 1, 1),
    ("distance", 2, 2),
];

/// A whole power up to this is a product, so that its base may be negative.
const GREATEST_PRODUCT: f64 = 1024.0;

pub fn function_names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.into_iter().map(|(name, ..)| name)
}

impl<I: Input> Graph<I> {
    /// Adds a formula, and gives its result.
    pub fn formula(&mut self, text: &str, vocabulary: &mut impl Vocabulary<I>) -> Result<Id, Mistake> {
        let mut stack = Vec::new();
        for (term, span) in syntax::parse(text)? {
            let id = match term {
                Term::Number(value) => Ok(self.constant(value)),
                Term::Name(name) => vocabulary.name(self, name),
                Term::Call(name, count) => self.call(name, &stack.split_off(stack.len() - count), vocabulary),
            };
            stack.push(id.and_then(|id| self.checked(id)).map_err(|complaint| Mistake { span, complaint })?);
        }
        Ok(stack[0])
    }

    fn checked(&self, id: Id) -> Result<Id, Complaint> {
        if self.nodes.len() > FORMULA_TERMS {
            Err(format!("the formulas together have more than {FORMULA_TERMS} different terms").into())
        } else if self.value(id).is_some_and(|value| !value.is_finite()) {
            Err("this has no finite value".into())
        } else {
            Ok(id)
        }
    }

    fn call(
        &mut self,
        name: &str,
        operands: &[Id],
        vocabulary: &mut impl Vocabulary<I>,
    ) -> Result<Id, Complaint> {
        if let Some(&(_, least, most)) = FUNCTIONS.iter().find(|(known, ..)| *known == name)
            && !(least..=most).contains(&operands.len())
        {
            let (more, count) = (if most > least { " or more" } else { "" }, operands.len());
            return Err(format!(
                "`{name}` takes {least}{more} value{}, not {count}",
                if least > 1 { "s" } else { "" }
            )
            .into());
        }
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let (operator, operands): (Operator, &[Id]) = match name {
            "+" => (Add, operands),
            "-" => (if operands.len() == 1 { Negate } else { Subtract }, operands),
            "*" => (Multiply, operands),
            "/" => (Divide, operands),
            "^" => return Ok(self.power(a, b)),
            "<" => (Less, operands),
            ">" => (Less, &[b, a]),
            "<=" => (LessOrEqual, operands),
            ">=" => (LessOrEqual, &[b, a]),
            "==" => (Equal, operands),
            "!=" => (Subtract, &[self.constant(1.0), self.apply(Equal, operands)]),
            "and" => (If, &[a, self.truth(b), self.constant(0.0)]),
            "or" => (If, &[a, self.constant(1.0), self.truth(b)]),
            "if" => (If, operands),
            "min" | "max" => {
                let operator = if name == "min" { Min } else { Max };
                return Ok(operands[1..]
                    .iter()
                    .fold(a, |so_far, &next| self.apply(operator, &[so_far, next])));
            }
            "abs" => (Abs, operands),
            "sqrt" => (Sqrt, operands),
            "exp" => (Exp, operands),
            "ln" => (Ln, operands),
            "sin" => (Sin, operands),
            "cos" => (Cos, operands),
            "tan" => (Divide, &[self.apply(Sin, operands), self.apply(Cos, operands)]),
            "atan" => (Atan, operands),
            "tanh" => (Tanh, operands),
            "floor" => (Floor, operands),
            "distance" => return vocabulary.distance(self, [a, b]),
            _ => return Err(unknown_function(name)),
        };
        Ok(self.apply(operator, operands))
    }

    /// 1 or 0.
    fn truth(&mut self, condition: Id) -> Id {
        let operands = [condition, self.constant(1.0), self.constant(0.0)];
        self.apply(If, &operands)
    }

    fn power(&mut self, base: Id, exponent: Id) -> Id {
        match self.value(exponent) {
            Some(0.5) => self.apply(Sqrt, &[base]),
            Some(whole) if whole.fract() == 0.0 && whole.abs() <= GREATEST_PRODUCT => {
                let product = self.product(base, whole.abs() as u32);
                if whole >= 0.0 {
                    return product;
                }
                let one = self.constant(1.0);
                self.apply(Divide, &[one, product])
            }
            _ => self.apply(Power, &[base, exponent]),
        }
    }

    fn product(&mut self, factor: Id, count: u32) -> Id {
        let pair = match count {
            0 => return self.constant(1.0),
            1 => return factor,
            _ if count % 2 == 1 => [self.product(factor, count - 1), factor],
            _ => [self.product(factor, count / 2); 2],
        };
        self.apply(Multiply, &pair)
    }
}

fn unknown_function(name: &str) -> Complaint {
    let help = match if name == "log" { Some("ln") } else { closest(name, function_names()) } {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!(
            "a product needs its `*`, and the functions are {}",
            Vec::from_iter(function_names()).join(", ")
        ),
    };
    Complaint::new(format!("unknown function `{}`", excerpt(name)), help)
}
