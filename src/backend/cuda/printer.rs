//! Prints a kernel's code as CUDA C: the statements that its frame runs, and what they take as arguments.
//! The words in capitals are the frames' macros.

use super::profiles::Profiles;
use crate::kernel::line::Derivative;
use crate::kernel::{
    Address, Array, Body, Code, Extreme, Instruction, Loop, Operation, Over, Place, Precision, ProfileLevel,
    Space, Statement, Type, Usage, Value,
};

#[derive(Clone, Copy)]
pub enum Argument {
    /// The address of this word of the arena.
    Array(usize),
    Setting(f64),
    Count(usize),
}

/// The addresses that a frame fetches ahead, which statements name by their place in these lists.
#[derive(Default)]
pub struct Inputs {
    /// Fields that elements or columns read for all tracers, and for each.
    pub common: Vec<String>,
    pub of_tracer: Vec<String>,
    pub cells: Vec<String>,
    /// Each with its number of terms.
    pub metrics: Vec<(String, usize)>,
    /// Fields that a stage's nodes read.
    pub of_node: Vec<String>,
}

impl Inputs {
    /// The terms of the first so many metrics.
    pub fn metric_terms(&self, metrics: usize) -> usize {
        self.metrics[..metrics].iter().map(|(_, terms)| terms).sum()
    }
}

/// It depends on neither the mesh nor the rank, but for the values of its arguments.
#[derive(Default)]
pub struct Printed {
    /// If a stage loops over tracers, the statements before that loop.
    pub prelude: Option<Vec<String>>,
    /// Statements for one element of a stage and one tracer, or for a team of columns.
    pub body: Vec<String>,
    pub node_body: Vec<String>,
    /// The fields that those set, which the frame then stores.
    pub node_results: Vec<String>,
    pub parameters: Vec<String>,
    pub arguments: Vec<Argument>,
    /// The constants of the table `literals`, as bits.
    pub literals: Vec<u64>,
    pub inputs: Inputs,
    /// The values that sweeps hand to later phases.
    pub totals: usize,
    pub profiles: Profiles,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// Four threads share an element's level, and a whole warp takes each branch together.
    Element,
    Node,
    Level,
    Point,
    /// No thread has a level here, so an expression is printed wherever it is used.
    BetweenPhases,
}

struct Printer<'a> {
    code: &'a Code,
    usage: &'a Usage,
    arrays: &'a [Array],
    printed: Printed,
    scope: Scope,
    is_per_tracer: bool,
    /// Whether each value is a list, for the rounds of a column's phase.
    has_rounds: bool,
    /// Which values were defined before the loop over tracers.
    is_common: Vec<bool>,
    lines: Vec<String>,
    /// The loops that are open.
    depth: usize,
    /// What stands for each value.
    texts: Vec<String>,
    /// The parameters that have been given to arrays, to places and to counts of rows.
    pointers: Vec<(u32, String)>,
    addresses: Vec<(Place, String)>,
    row_counts: Vec<(u32, String)>,
    /// Variables that wait for the next sweep, with their first values.
    carried: Vec<(Value, String)>,
}

pub fn print(code: &Code, usage: &Usage, arrays: &[Array]) -> Printed {
    let mut printer = Printer {
        code,
        usage,
        arrays,
        printed: Printed { profiles: Profiles::of(code, usage), ..Printed::default() },
        scope: Scope::Element,
        is_per_tracer: false,
        has_rounds: false,
        is_common: vec![false; code.types.len()],
        lines: Vec::new(),
        depth: 0,
        texts: vec![String::new(); code.types.len()],
        pointers: Vec::new(),
        addresses: Vec::new(),
        row_counts: Vec::new(),
        carried: Vec::new(),
    };
    match &code.body {
        Body::Stage { element, node } => {
            printer.printed.body = printer.function(Scope::Element, element);
            printer.printed.node_body = printer.function(Scope::Node, node);
        }
        Body::Column { phases, .. } => printer.printed.body = printer.function(Scope::BetweenPhases, phases),
        Body::Point { statements, .. } => printer.printed.body = printer.function(Scope::Point, statements),
    }
    printer.printed
}

pub fn real_type(precision: Precision) -> &'static str {
    if precision == Precision::Double { "double" } else { "float" }
}

/// An item's index in a list, to which it is added if need be.
pub fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

fn filed_under<K: PartialEq>(list: &[(K, String)], key: K) -> Option<String> {
    list.iter().find(|(known, _)| *known == key).map(|(_, text)| text.clone())
}

/// An effect, for all rounds. Those past the phase's levels compute on any values, and leave no trace.
fn in_rounds(operation: Operation, effect: &str, operand: &str) -> String {
    match operation {
        Operation::LeaveUnless => format!("if (!IN_ANY_ROUND({operand})) break;"),
        Operation::Alarm(_) => format!("if (IN_ANY_ROUND({operand})) EACH_ROUND if (IS_LIVE) {effect}"),
        Operation::Assign => format!("EACH_ROUND {effect}"),
        _ => format!("EACH_ROUND if (IS_LIVE) {{ {effect} }}"),
    }
}

impl Printer<'_> {
    fn function(&mut self, scope: Scope, statements: &[Statement]) -> Vec<String> {
        self.scope = scope;
        self.block(statements);
        std::mem::take(&mut self.lines)
    }

    fn block(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Do(instruction) => self.instruction(instruction),
                Statement::Loop(inner) => self.repeat(inner),
            }
        }
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.lines.push("  ".repeat(self.depth) + line.as_ref());
    }

    fn enclosed(&mut self, opening: &str, scope: Scope, body: &[Statement], closing: &str) {
        self.line(opening);
        let outer = std::mem::replace(&mut self.scope, scope);
        self.depth += 1;
        self.block(body);
        self.depth -= 1;
        self.scope = outer;
        self.line(closing);
    }

    fn repeat(&mut self, inner: &Loop) {
        let (scope, body) = (self.scope, inner.body());
        match &inner.over {
            Over::Turns(most) => self.enclosed(&format!("REPEAT({most}) {{"), scope, body, "}"),
            Over::Flag => self.enclosed("while (__syncthreads_or(flag)) { flag = false;", scope, body, "}"),
            Over::Levels(levels) => {
                self.has_rounds = self.printed.profiles.are_held_in(body);
                let kind = if self.has_rounds { "ROUNDS" } else { "LEVELS" };
                let opening = format!("BEGIN_{kind}({}, {})", levels.start, levels.end);
                self.enclosed(&opening, Scope::Level, body, &format!("END_{kind}"));
                self.has_rounds = false;
            }
            Over::Downward(levels) => {
                self.sweep(&format!("DOWNWARD({}, {}) {{", levels.start, levels.end), body)
            }
            Over::Upward(levels) => self.sweep(&format!("UPWARD({}, {}) {{", levels.start, levels.end), body),
            Over::Tracers => {
                self.is_per_tracer = true;
                if scope == Scope::Element {
                    self.printed.prelude = Some(std::mem::take(&mut self.lines));
                }
                match scope {
                    // A stage's frame has the loop.
                    Scope::Element | Scope::Node => self.block(body),
                    _ => self.enclosed("EACH_TRACER {", scope, body, "}"),
                }
                self.is_per_tracer = false;
            }
        }
    }

    /// One thread walks each column. What it carries lives in registers, and then in shared totals.
    fn sweep(&mut self, opening: &str, body: &[Statement]) {
        let carried = std::mem::take(&mut self.carried);
        self.line("BEGIN_SWEEP");
        carried.iter().for_each(|(variable, first)| self.define("", *variable, first));
        self.enclosed(opening, Scope::Level, body, "}");
        for (variable, _) in carried {
            let total = format!("TOTAL({}, {})", self.type_name(variable), self.printed.totals);
            self.printed.totals += 1;
            self.line(format!("{total} = {};", self.texts[variable.0]));
            self.texts[variable.0] = total;
        }
        self.line("END_SWEEP");
    }

    fn type_name(&self, value: Value) -> &'static str {
        match self.code.types[value.0] {
            Type::Real => "real",
            Type::Integer => "int",
            Type::Mask => "bool",
            Type::Line => "Quad",
        }
    }

    fn define(&mut self, qualifier: &str, value: Value, expression: &str) {
        let (kind, name) = (self.type_name(value), format!("v{}", value.0));
        if self.has_rounds {
            self.line(format!("{kind} {name}[TOGETHER]; EACH_ROUND {name}[round] = {expression};"));
            self.texts[value.0] = name + "[round]";
        } else {
            self.line(format!("{qualifier}{kind} {name} = {expression};"));
            self.texts[value.0] = name;
        }
    }

    fn instruction(&mut self, Instruction { operation, operands, result }: &Instruction) {
        let texts = Vec::from_iter(operands.iter().map(|operand| self.texts[operand.0].clone()));
        let Some(result) = *result else {
            let effect = self.effect(*operation, &texts);
            return self.line(if self.has_rounds {
                in_rounds(*operation, &effect, &texts[0])
            } else {
                effect
            });
        };
        let mut expression = self.expression(*operation, &texts, self.code.types[result.0]);
        if self.has_rounds && matches!(operation, Operation::Load(_)) && !expression.starts_with("HELD") {
            expression = format!("IS_LIVE ? {expression} : any_value<{}>()", self.type_name(result));
        }
        self.is_common[result.0] = !self.is_per_tracer;
        // An element's gather from a row that all tracers share is made a tracer ahead.
        if let (Operation::Load(Address::GatheredHere(_)), Scope::Element, 0, Some(prelude)) =
            (operation, self.scope, self.depth, &mut self.printed.prelude)
            && self.is_common[operands[0].0]
        {
            prelude.push(format!("GATHER_AHEAD(v{}, {expression});", result.0));
            expression = format!("GATHERED(v{})", result.0);
        }
        match (operation, self.scope) {
            (Operation::Declare, Scope::BetweenPhases) => self.carried.push((result, expression)),
            (Operation::Declare, _) => self.define("", result, &expression),
            (Operation::Literal(_) | Operation::Given(_) | Operation::Point(_), _) => {
                self.texts[result.0] = expression
            }
            (Operation::Integer(_), _) | (_, Scope::BetweenPhases) => {
                self.texts[result.0] = format!("({expression})")
            }
            _ => self.define("const ", result, &expression),
        }
    }

    fn expression(&mut self, operation: Operation, operands: &[String], kind: Type) -> String {
        let call = |function: &str| format!("{function}({})", operands.join(", "));
        let infix = |sign: &str| match (kind, operands) {
            // Only unsigned arithmetic is sure to wrap.
            (Type::Integer, [a, b]) => format!("(int)((unsigned){a} {sign} (unsigned){b})"),
            _ => operands.join(&format!(" {sign} ")),
        };
        match operation {
            Operation::Literal(bits) => self.literal(bits),
            Operation::Given(bits) => self.parameter("const real g", Argument::Setting(f64::from_bits(bits))),
            Operation::Integer(value) => format!("(int){value}"),
            Operation::Add => infix("+"),
            Operation::Subtract => infix("-"),
            Operation::Multiply => infix("*"),
            Operation::Divide => infix("/"),
            Operation::Less => infix("<"),
            Operation::LessOrEqual => infix("<="),
            Operation::And => infix("&"),
            Operation::Or => infix("|"),
            Operation::Negate => call("-"),
            Operation::Not => call("!"),
            Operation::MulAdd => call("fma"),
            Operation::Sqrt => call("sqrt"),
            Operation::Abs => call("fabs"),
            Operation::Reciprocal => call("reciprocal"),
            Operation::Exponent => call("exponent"),
            Operation::Exp2Whole => call("exp2_whole"),
            Operation::Extremum(Extreme::Least) => call("min"),
            Operation::Extremum(Extreme::Greatest) => call("max"),
            Operation::ToInteger => call("truncated"),
            Operation::ToReal => call("(real)"),
            Operation::Select => format!("{} ? {} : {}", operands[0], operands[1], operands[2]),
            Operation::Declare | Operation::Read => operands[0].clone(),
            Operation::Level => "k".to_owned(),
            Operation::Row => "row".to_owned(),
            Operation::PointRow(p) => format!("POINT_ROW({p})"),
            Operation::Load(address) => {
                let is_narrow = address.place().is_some_and(|place| place.precision != self.code.precision);
                format!(
                    "{}{}",
                    if is_narrow && kind == Type::Real { "(real)" } else { "" },
                    self.load(address, operands)
                )
            }
            Operation::Point(p) => format!("{}.{}", operands[0], ["x", "y", "z", "w"][p]),
            Operation::AlongXi(derivative) => {
                let sign = if derivative == Derivative::Strong { "" } else { "-" };
                format!("across_threads(derivative, {sign}derivative.w, {})", operands.join(", "))
            }
            Operation::ElementSum => format!("element_sum({} * line_weight)", operands[0]),
            Operation::ElementExtremum(end) => call(&format!("element_extremum<{end:?}>")),
            Operation::Assembled(part) => format!("SUM_OF_PARTS({part}) * inverse_mass"),
            _ => unreachable!("{operation:?} gives no value"),
        }
    }

    fn effect(&mut self, operation: Operation, operands: &[String]) -> String {
        let value = &operands[operands.len() - 1];
        match operation {
            Operation::Assign => format!("{} = {value};", operands[0]),
            Operation::Store(Address::Cell(place)) | Operation::Publish(place) => {
                format!("KEEP({}, {value});", self.address(place))
            }
            Operation::Store(Address::Here(place)) if self.scope == Scope::Level => {
                format!("STORE({}, {}, {value});", self.entry(Address::Here(place), operands), place.levels)
            }
            Operation::Store(Address::Here(place))
                if self.scope == Scope::Node && !self.is_stored_in_loop(place) =>
            {
                let address = self.address(place);
                format!("NODE_RESULT({}) = {value};", index_in(&mut self.printed.node_results, address))
            }
            Operation::Store(Address::OfPoint(place, p)) => {
                format!("PUT({}, {}, {p}, {value});", self.address(place), self.row_count(place))
            }
            Operation::Store(address) => format!("{} = {value};", self.entry(address, operands)),
            Operation::Emit { part, point } => format!("EMIT({part}, {point}, {value});"),
            Operation::Flag => format!("flag |= {value};"),
            Operation::Alarm(code) => {
                format!("if ({value}) ALARM({code} + {});", if self.is_per_tracer { "q" } else { "0" })
            }
            Operation::AlarmAbout(code) => {
                format!("if ({}) sound_alarm(plan.alarm, {code}, {}, 0);", operands[1], operands[0])
            }
            Operation::LeaveUnless if self.scope == Scope::Element => {
                format!("if (!__any_sync(WHOLE_WARP, {value})) break;")
            }
            Operation::LeaveUnless => format!("if (!{value}) break;"),
            _ => unreachable!("{operation:?} gives a value"),
        }
    }

    /// Whether a store to it may be passed over.
    fn is_stored_in_loop(&self, place: Place) -> bool {
        self.code.sites().iter().any(|site| {
            site.instruction.operation == Operation::Store(Address::Here(place))
                && site.loops.iter().any(|outer| outer.over != Over::Tracers)
        })
    }

    fn load(&mut self, address: Address, operands: &[String]) -> String {
        let is_direct = matches!(self.scope, Scope::Level | Scope::Point);
        // Two lists may be equally long on one rank and not on another, so only nodes count as near.
        let is_near = |place: Place| {
            self.scope == Scope::Point
                && [self.arrays[place.array as usize].space, self.code.space()] == [Space::Nodes; 2]
        };
        let is_streamed = match address {
            Address::Here(_) | Address::Near(..) => is_direct,
            Address::GatheredHere(place) => is_near(place),
            _ => false,
        };
        let mut input = |place, list: fn(&mut Inputs) -> &mut Vec<String>| {
            let address = self.address(place);
            index_in(list(&mut self.printed.inputs), address)
        };
        match address {
            Address::Line(place) if place.is_per_tracer() => {
                format!("OF_TRACER({})", input(place, |all| &mut all.of_tracer))
            }
            Address::Line(place) => format!("COMMON({})", input(place, |all| &mut all.common)),
            Address::Cell(place) => format!("OWN_CELL({})", input(place, |all| &mut all.cells)),
            Address::Around(place, end) => format!("AROUND({end:?}, {})", input(place, |all| &mut all.cells)),
            Address::Here(place) | Address::Near(place, _) | Address::GatheredHere(place) if is_streamed => {
                let address_text = self.address(place);
                let Inputs { common, of_tracer, .. } = &mut self.printed.inputs;
                if place.levels as usize == self.code.levels {
                    index_in(if place.is_per_tracer() { of_tracer } else { common }, address_text);
                }
                self.entry(address, operands)
            }
            Address::Here(place) => format!("NODE_INPUT({})", input(place, |all| &mut all.of_node)),
            Address::Metric(place, term) => {
                let Space::Points { terms } = self.arrays[place.array as usize].space else {
                    unreachable!("a metric lies on points")
                };
                let address = self.address(place);
                let metric = index_in(&mut self.printed.inputs.metrics, (address, terms));
                format!("METRIC({}, {terms}, {term})", self.printed.inputs.metric_terms(metric))
            }
            _ => self.entry(address, operands),
        }
    }

    /// What is read or written straight in memory.
    fn entry(&mut self, address: Address, operands: &[String]) -> String {
        let (place, index) = match address {
            Address::Profile(profile, level) => {
                let level = match level {
                    ProfileLevel::Near(offset) => format!("k + {offset}"),
                    ProfileLevel::Fixed(level) => level.to_string(),
                    ProfileLevel::Computed => {
                        format!("held({}, {})", operands[0], self.usage.profile_levels + 1)
                    }
                };
                return self.printed.profiles.entry(profile, &level);
            }
            Address::Here(place) if place.is_per_tracer() => {
                return format!("opaque({})[here]", self.address(place));
            }
            Address::Here(place) => (place, "here".to_owned()),
            Address::Near(place, offset) => {
                (place, format!("AT_LEVEL(held(k + {offset}, {}))", place.levels))
            }
            Address::Row(place) => (place, "row".to_owned()),
            Address::Table(place) => (place, "k".to_owned()),
            Address::GatheredHere(place) => {
                let rows = self.row_count(place);
                return format!(
                    "__ldg(opaque({}) + place_of(held({}, {rows}), k, {rows}))",
                    self.address(place),
                    operands[0]
                );
            }
            Address::Gathered(place) => {
                let rows = self.row_count(place);
                let row = format!("held({}, {rows})", operands[0]);
                let at_level = |level| format!("place_of({row}, held({level}, {}), {rows})", place.levels);
                (place, operands.get(1).map_or(row.clone(), at_level))
            }
            _ => unreachable!("{address:?} is fetched ahead"),
        };
        format!("{}[{index}]", self.address(place))
    }

    fn literal(&mut self, bits: u64) -> String {
        match self.code.precision {
            Precision::Single => format!("__uint_as_float({:#x}u)", (f64::from_bits(bits) as f32).to_bits()),
            // An instruction holds the upper half of a double; the others come from constant memory.
            Precision::Double if bits as u32 == 0 => format!("__longlong_as_double({bits:#x}ull)"),
            Precision::Double => format!("literals[{}]", index_in(&mut self.printed.literals, bits)),
        }
    }

    /// Adds a parameter whose declaration is this and a number, and returns its name.
    fn parameter(&mut self, declaration: &str, argument: Argument) -> String {
        let declaration = format!("{declaration}{}", self.printed.arguments.len());
        let name = declaration.rsplit(' ').next().unwrap_or_default().to_owned();
        self.printed.parameters.push(declaration);
        self.printed.arguments.push(argument);
        name
    }

    fn row_count(&mut self, place: Place) -> String {
        filed_under(&self.row_counts, place.array).unwrap_or_else(|| {
            let name = self.parameter("const unsigned n", Argument::Count(place.rows as usize));
            self.row_counts.push_mut((place.array, name)).1.clone()
        })
    }

    /// Each array is one parameter, however many places name it, so none aliases another. A member's offset
    /// is an argument, so that one compiled kernel serves every tracer.
    fn address(&mut self, place: Place) -> String {
        if let Some(known) = filed_under(&self.addresses, place) {
            return known;
        }
        let array = &self.arrays[place.array as usize];
        let pointer = filed_under(&self.pointers, place.array).unwrap_or_else(|| {
            let is_written =
                self.usage.accesses.iter().any(|access| access.place.array == place.array && access.writes);
            let constness = if is_written { "" } else { "const " };
            let kind = if array.holds_integers { "int" } else { real_type(array.precision) };
            let name = self.parameter(
                &format!("{constness}{kind}* __restrict__ const a"),
                Argument::Array(array.precision.words(array.offset)),
            );
            self.pointers.push_mut((place.array, name)).1.clone()
        });
        let address = if place.is_per_tracer() {
            format!("({pointer} + q * {})", self.parameter("const u64 n", Argument::Count(place.stride)))
        } else if array.members > 1 {
            format!(
                "({pointer} + {})",
                self.parameter("const u64 n", Argument::Count(place.offset - array.offset))
            )
        } else {
            pointer
        };
        self.addresses.push_mut((place, address)).1.clone()
    }
}
