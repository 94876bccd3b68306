//! Reads the classic netCDF formats: CDF-1, 64-bit offset (CDF-2) and 64-bit data (CDF-5).
//!
//! It is not left to the `netcdf3` crate, whose 0.6.1 refuses CDF-5, reads no block smaller than a variable or a
//! record, and misplaces the records of a lone record variable whose size is no multiple of four bytes.

use std::collections::HashMap;
use std::io::{BufReader, Read, Seek};
use std::os::unix::fs::FileExt;

use super::header::volume;
use super::{Attribute, Attributes, Dimension, Header, Kind, Variable};

type Result<T> = std::result::Result<T, String>;

const DIMENSION_TAG: u64 = 10;
const VARIABLE_TAG: u64 = 11;
const ATTRIBUTE_TAG: u64 = 12;
const CHAR: u64 = 2;
/// netCDF's own limit on a name is 256 bytes.
const LONGEST_NAME: usize = 256;
const MOST_AXES: usize = 32;

/// One of the external types, all of them big-endian.
#[derive(Clone, Copy)]
struct Type {
    code: u64,
    bytes: usize,
    kind: Kind,
    decode: fn(&[u8], &mut Vec<f64>),
}

impl Type {
    fn from_code(code: u64) -> Result<Self> {
        macro_rules! of {
            ($number:ty, $kind:expr) => {
                Self {
                    code,
                    bytes: size_of::<$number>(),
                    kind: $kind,
                    decode: |bytes, values| {
                        let (words, _) = bytes.as_chunks();
                        values.extend(words.iter().map(|&word| <$number>::from_be_bytes(word) as f64));
                    },
                }
            };
        }
        Ok(match code {
            1 => of!(i8, Kind::Integer(1)),
            CHAR => of!(u8, Kind::Text),
            3 => of!(i16, Kind::Integer(2)),
            4 => of!(i32, Kind::Integer(4)),
            5 => of!(f32, Kind::Float),
            6 => of!(f64, Kind::Double),
            7 => of!(u8, Kind::Integer(1)),
            8 => of!(u16, Kind::Integer(2)),
            9 => of!(u32, Kind::Integer(4)),
            10 => of!(i64, Kind::Integer(8)),
            11 => of!(u64, Kind::Integer(8)),
            _ => return Err(format!("the header is corrupt: {code} is not a netCDF type")),
        })
    }
}

/// Where the variables' values lie.
pub struct Data {
    file: std::fs::File,
    /// Each variable's type and first byte.
    places: HashMap<String, (Type, usize)>,
    /// Bytes from one record to the next.
    record_bytes: usize,
}

pub fn open(mut file: std::fs::File, bytes: u64) -> Result<(Header, Data)> {
    file.rewind().map_err(|error| error.to_string())?;
    let mut parser = Parser { input: BufReader::new(&file), left: bytes as usize, version: 1 };
    parser.version = parser.bytes(4)?[3];
    let records = parser.count()?;
    let mut header =
        Header { dimensions: parser.list(DIMENSION_TAG, Parser::dimension)?, ..Header::default() };
    header.attributes = parser.attributes()?;
    let entries = parser.list(VARIABLE_TAG, |parser| parser.variable(&header.dimensions))?;
    let streaming = records == if parser.version == 5 { usize::MAX } else { u32::MAX as usize };

    // Each variable's share of a record is padded to four bytes, unless it is the only one.
    let slab_bytes = |variable: &Variable, of: Type| {
        volume(&variable.shape()[usize::from(variable.has_records())..]).saturating_mul(of.bytes)
    };
    let recorded: Vec<_> = entries.iter().filter(|(variable, ..)| variable.has_records()).collect();
    let record_bytes = match recorded[..] {
        [(variable, of, _)] => slab_bytes(variable, *of),
        _ => recorded.iter().map(|(v, of, _)| padded(slab_bytes(v, *of))).fold(0, usize::saturating_add),
    };
    let records = match recorded.first() {
        Some((.., begin)) if streaming => (bytes as usize).saturating_sub(*begin) / record_bytes.max(1),
        _ => records,
    };
    header.dimensions.iter_mut().filter(|axis| axis.unlimited).for_each(|axis| axis.length = records);

    let mut places = HashMap::new();
    for (mut variable, of, begin) in entries {
        let mut end = begin.saturating_add(slab_bytes(&variable, of));
        if variable.has_records() {
            variable.dimensions[0].length = records;
            end = records
                .checked_sub(1)
                .map_or(0, |last| end.saturating_add(last.saturating_mul(record_bytes)));
        }
        if end > bytes as usize {
            let name = &variable.name;
            return Err(format!("the file is truncated: it has {bytes} bytes, and `{name}` ends at {end}"));
        }
        if places.insert(variable.name.clone(), (of, begin)).is_some() {
            return Err(format!("the header is corrupt: it has two variables `{}`", variable.name));
        }
        header.variables.push(variable);
    }
    Ok((header, Data { file, places, record_bytes }))
}

impl Data {
    /// Reads a block that lies inside the variable and is not empty.
    pub fn read(&self, variable: &Variable, start: &[usize], count: &[usize]) -> Result<Vec<f64>> {
        let &(of, begin) = self.places.get(&variable.name).ok_or("it is not in this file")?;
        let shape = variable.shape();
        let mut strides: Vec<usize> = (0..shape.len()).map(|a| volume(&shape[a + 1..]) * of.bytes).collect();
        if variable.has_records() {
            strides[0] = self.record_bytes;
        }
        // The axes from `inner` on make one run of adjacent bytes.
        let partial = (0..shape.len()).rfind(|&axis| count[axis] < shape[axis]).unwrap_or(0);
        let inner = partial.max(usize::from(variable.has_records()));
        let first = begin + start.iter().zip(&strides).map(|(index, stride)| index * stride).sum::<usize>();
        let mut run = vec![0; volume(&count[inner..]) * of.bytes];
        let mut values = Vec::with_capacity(volume(count));
        for mut number in 0..volume(&count[..inner]) {
            let mut offset = first;
            for axis in (0..inner).rev() {
                offset += number % count[axis] * strides[axis];
                number /= count[axis];
            }
            self.file.read_exact_at(&mut run, offset as u64).map_err(|error| error.to_string())?;
            (of.decode)(&run, &mut values);
        }
        Ok(values)
    }
}

fn padded(bytes: usize) -> usize {
    bytes.checked_next_multiple_of(4).unwrap_or(usize::MAX)
}

struct Parser<'file> {
    input: BufReader<&'file std::fs::File>,
    /// Bytes of the file not yet read, which bound every allocation.
    left: usize,
    version: u8,
}

impl Parser<'_> {
    /// The next bytes, less their padding.
    fn bytes(&mut self, count: usize) -> Result<Vec<u8>> {
        self.left = (self.left.checked_sub(padded(count)))
            .ok_or("the file is truncated or corrupt: its header runs past its end")?;
        let mut bytes = vec![0; padded(count)];
        self.input.read_exact(&mut bytes).map_err(|error| error.to_string())?;
        bytes.truncate(count);
        Ok(bytes)
    }

    fn integer(&mut self, width: usize) -> Result<u64> {
        Ok(self.bytes(width)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    fn count(&mut self) -> Result<usize> {
        Ok(self.integer(if self.version == 5 { 8 } else { 4 })? as usize)
    }

    fn name(&mut self) -> Result<String> {
        match self.count()? {
            length @ 1..=LONGEST_NAME => Ok(String::from_utf8_lossy(&self.bytes(length)?).into_owned()),
            length => Err(format!("the header is corrupt: it has a name of {length} bytes")),
        }
    }

    fn list<T>(&mut self, tag: u64, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        match (self.integer(4)?, self.count()?) {
            (0, 0) => Ok(Vec::new()),
            (found, count) if found == tag => (0..count).map(|_| item(self)).collect(),
            (found, _) => Err(format!("the header is corrupt: it has tag {found} in place of {tag}")),
        }
    }

    fn dimension(&mut self) -> Result<Dimension> {
        let (name, length) = (self.name()?, self.count()?);
        Ok(Dimension { name, length, unlimited: length == 0 })
    }

    fn attributes(&mut self) -> Result<Attributes> {
        let attribute = |parser: &mut Self| {
            let (name, of) = (parser.name()?, Type::from_code(parser.integer(4)?)?);
            let count = parser.count()?;
            let bytes = parser.bytes(count.saturating_mul(of.bytes))?;
            if of.code == CHAR {
                return Ok((name, Attribute::from_bytes(&bytes)));
            }
            let mut values = Vec::new();
            (of.decode)(&bytes, &mut values);
            Ok((name, Attribute::Doubles(values)))
        };
        self.list(ATTRIBUTE_TAG, attribute).map(Attributes)
    }

    /// A variable, its type and its first byte.
    fn variable(&mut self, dimensions: &[Dimension]) -> Result<(Variable, Type, usize)> {
        let mut variable = Variable::new(&self.name()?, &[]);
        for axis in 0..self.count()? {
            let known = dimensions.get(self.count()?);
            let Some(dimension) = known.filter(|d| axis < MOST_AXES && (axis == 0 || !d.unlimited)) else {
                return Err(format!(
                    "the header is corrupt: `{}` has an impossible dimension",
                    variable.name
                ));
            };
            variable.dimensions.push(dimension.clone());
        }
        variable.attributes = self.attributes()?;
        let of = Type::from_code(self.integer(4)?)?;
        variable.kind = of.kind;
        // The recorded size overflows for large variables; the shape gives the true one.
        self.count()?;
        let begin = self.integer(if self.version == 1 { 4 } else { 8 })?;
        Ok((variable, of, begin as usize))
    }
}
