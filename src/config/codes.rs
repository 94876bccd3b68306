//! HOMME's numbers for an option. Where several mean the same, the first is the one recorded.

pub type Codes<T> = &'static [(i64, T)];

pub fn code_of<T: PartialEq>(codes: Codes<T>, option: T) -> i64 {
    codes.iter().find(|(_, known)| *known == option).expect("every option has a code").0
}
