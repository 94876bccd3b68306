use proptest::prelude::*;

use super::*;
use crate::config::Complaint;
use crate::config::limits::{FORMULA_LENGTH, FORMULA_NESTING};

/// `a` and `b`, by their numbers.
impl Input for u8 {
    fn bearing(self) -> Bearing {
        1
    }
}

struct Letters;

impl Vocabulary<u8> for Letters {
    fn name(&mut self, graph: &mut Graph<u8>, name: &str) -> Result<Id, Complaint> {
        let number = ["a", "b"].iter().position(|&known| known == name).ok_or("unknown name")?;
        Ok(graph.input(number as u8))
    }

    fn distance(&mut self, _: &mut Graph<u8>, [to, _]: [Id; 2]) -> Result<Id, Complaint> {
        Ok(to)
    }
}

fn evaluate(text: &str, inputs: [f64; 2]) -> Result<f64, Mistake> {
    let mut graph = Graph::default();
    let result = graph.formula(text, &mut Letters)?;
    Ok(graph.plain_recipe(&[result]).on_host(|&input| inputs[usize::from(input)])[0])
}

#[test]
fn notation_means_what_it_does_in_a_paper() {
    for (text, expected) in [
        ("a - b - 1", -2.0),
        ("12 / a / b", 2.0),
        ("-a^2", -4.0),
        ("(-a)**3", -8.0),
        ("a^b^2", 512.0),
        ("a^-2 * 8", 2.0),
        ("1 + a * -b", -5.0),
        ("1.5d1 + .5 + 2. + 1E-1*10", 18.5),
        ("a + 1 >= b", 1.0),
        ("a /= b", 1.0),
        ("a > b or a < b and a == 2", 1.0),
        ("a and 0", 0.0),
        ("if (a > b, sqrt(-a), 7)", 7.0),
        ("min(b, a, 5) + max(a, b)", 5.0),
        ("floor(-a/b) + floor(b/a) + floor(b)", 3.0),
        ("(a - 2)^0.3 + exp(-1000*a)", 0.0),
        ("\ta\n", 2.0),
    ] {
        assert_eq!(evaluate(text, [2.0, 3.0]).unwrap(), expected, "{text}");
    }
}

#[test]
fn what_is_not_finite_comes_through() {
    for text in [
        "max(1, X)",
        "max(X, 1)",
        "min(1, X)",
        "if(X > 0, 1, 2)",
        "X == 1",
        "tanh(X)",
        "b^X",
        "X^0.3",
        "floor(X)",
    ] {
        assert!(evaluate(&text.replace('X', "ln(-a)"), [2.0, 0.0]).unwrap().is_nan(), "{text}");
    }
    for text in ["exp(400*a)", "a^2000.5", "b^-0.5", "1/b"] {
        assert_eq!(evaluate(text, [2.0, 0.0]).unwrap(), f64::INFINITY, "{text}");
    }
}

#[test]
fn a_mistake_has_its_place() {
    let (deep, long) = ("(".repeat(FORMULA_NESTING + 1), "a+".repeat(FORMULA_LENGTH / 2) + "b");
    for (text, at, part, cause) in [
        ("2 a", 2, "a", "operator is missing"),
        ("a * (b + 1", 4, "(", "never closed"),
        ("a + b)", 5, ")", "closes nothing"),
        ("a + * b", 4, "*", "should stand here"),
        ("a +", 3, "", "ends too soon"),
        ("0 < a < 1", 6, "<", "chained"),
        ("if(a = 1, 2, 3)", 5, "=", "no operator"),
        ("0,5 * a", 1, ",", "comma"),
        ("a − b", 2, "−", "no meaning"),
        ("a + c", 4, "c", "unknown name"),
        ("1 + sine(a)", 4, "sine", "unknown function"),
        ("if(a, b)", 0, "if", "takes 3 values, not 2"),
        ("a + 1/(2 - 2)", 4, "1/(2 - 2)", "no finite value"),
        ("1e999", 0, "1e999", "no finite value"),
        (&deep, FORMULA_NESTING, "(", "nest at most"),
        (&long, FORMULA_LENGTH, "b", "at most 2000 characters"),
    ] {
        let Mistake { span, complaint } = evaluate(text, [0.0; 2]).unwrap_err();
        assert_eq!((span.start, &text[span]), (at, part), "{text}");
        assert!(complaint.message.contains(cause), "{text}: {}", complaint.message);
    }
}

/// A formula with all its parentheses, and its value at a = 2, b = 3.
fn arithmetic() -> impl Strategy<Value = (String, f64)> {
    let leaf = prop_oneof![
        Just(("a".to_owned(), 2.0)),
        Just(("b".to_owned(), 3.0)),
        (0.1..9.0).prop_map(|x: f64| (x.to_string(), x))
    ];
    leaf.prop_recursive(6, 60, 2, |inner| {
        (inner.clone(), inner, 0..5).prop_map(|((s, x), (t, y), choice)| match choice {
            0 => (format!("({s} + {t})"), x + y),
            1 => (format!("({s}-{t})"), x - y),
            2 => (format!("({s} * -{t})"), x * -y),
            3 => (format!("if({s} < {t}, {t}, 1)"), if x < y { y } else { 1.0 }),
            _ => (format!("({s} / (1 + abs({t})))"), x / (1.0 + y.abs())),
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn arithmetic_has_the_bits_of_its_operations((text, expected) in arithmetic()) {
        prop_assume!(text.len() <= FORMULA_LENGTH);
        prop_assert_eq!(evaluate(&text, [2.0, 3.0]).unwrap(), expected);
    }

    #[test]
    fn functions_agree_with_libm(a in 1e-3..50.0, b in -8.0..8.0) {
        for (text, expected) in [
            ("a^b", libm::pow(a, b)),
            ("exp(a*b)", libm::exp(a * b)),
            ("ln(a)", libm::log(a)),
            ("sin(a) * cos(b)", libm::sin(a) * libm::cos(b)),
            ("tan(b/6)", libm::tan(b / 6.0)),
            ("tanh(b)", libm::tanh(b)),
            ("atan(b/a)", libm::atan(b / a)),
            ("floor(a*b)", libm::floor(a * b)),
        ] {
            let found = evaluate(text, [a, b]).unwrap();
            prop_assert!((found - expected).abs() <= 4e-15 * expected.abs().max(1.0), "{text}: {found} for {expected}");
        }
    }

    #[test]
    fn any_text_gives_a_value_or_a_mistake_within_it(
        pieces in prop::collection::vec(prop::sample::select(Vec::from_iter(
            "a|b|1|0|.5|2e3|1d|e|(|(|)|)|,| |+|-|*|**|/|^|<|<=|==|=|/=|and|or|if(|min(|ln(|distance(|data.|π|'|\0".split('|')
        )), 0..24),
        noise in prop::collection::vec(any::<char>(), 0..2),
    ) {
        let text = pieces.concat() + &String::from_iter(noise);
        if let Err(mistake) = evaluate(&text, [2.0, 3.0]) {
            prop_assert!(text.get(mistake.span).is_some() && !mistake.complaint.message.contains("cannot stand"));
        }
    }
}
