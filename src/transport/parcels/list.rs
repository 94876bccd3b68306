//! A CSV file of starting places, as a spreadsheet or a script saves it.

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

use csv::{Reader, ReaderBuilder, StringRecord, Trim};

use crate::config::excerpt;
use crate::config::limits::{PARCEL_FILE_BYTES, PARCELS};
use crate::error::{Error, Result};

const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
/// No place is so far out, in metres, and no pressure so high.
const LARGEST: f64 = 1e12;

/// A column's names, and the spellings of its units, of which the first holds if none is given.
type Heading = [&'static [&'static str]; 2];

const DEGREES: &[&str] = &["degrees", "degree", "deg", "°", "°e", "°n", "degrees_east", "degrees_north"];
const PASCALS: &str = "Pa";
const PRESSURE: Heading = [&["p", "pressure"], &["hPa", "mb", "mbar", PASCALS]];
const ON_SPHERE: [Heading; 3] =
    [[&["lon", "longitude", "long"], DEGREES], [&["lat", "latitude"], DEGREES], PRESSURE];
const ON_PLANE: [Heading; 3] = [[&["x"], &["m"]], [&["y"], &["m"]], PRESSURE];

pub struct List {
    path: PathBuf,
    /// Every line ends in a bare line feed, and remarks among the rows are blank.
    text: String,
    header: Header,
}

#[derive(Default)]
struct Header {
    /// Where the rows begin.
    end: usize,
    separator: u8,
    is_planar: bool,
    /// Those of the two coordinates and the pressure, and how many there are in all.
    columns: [usize; 3],
    width: usize,
    is_in_pascals: bool,
}

impl Header {
    fn of(line: &str, end: usize, geometries: &[bool]) -> Result<Self, String> {
        let mut faults = Vec::new();
        for (&is_planar, separator) in
            geometries.iter().flat_map(|planar| SEPARATORS.map(|mark| (planar, mark)))
        {
            let names = reader(separator, line).records().next().and_then(Result::ok).unwrap_or_default();
            match headings(is_planar).map(|heading| column_of(heading, &names)) {
                [Ok((a, _)), Ok((b, _)), Ok((c, unit))] => {
                    let is_in_pascals = unit.eq_ignore_ascii_case(PASCALS);
                    return Ok(Self {
                        end,
                        separator,
                        is_planar,
                        columns: [a, b, c],
                        width: names.len(),
                        is_in_pascals,
                    });
                }
                columns => faults.push(Vec::from_iter(columns.into_iter().filter_map(Result::err))),
            }
        }
        let fault = faults.into_iter().min_by_key(Vec::len).unwrap_or_default().join(", and ");
        let [east, north, _] = headings(geometries[0]).map(|[names, _]| names[0]);
        Err(format!(
            "the header {fault}; it must name {east}, {north} and p, between commas, semicolons or tabs, \
             and a title above it must start with #"
        ))
    }
}

pub struct Row {
    /// Degrees or metres, and hPa.
    pub values: [f64; 3],
    /// Where it starts in the text.
    start: usize,
}

impl List {
    /// Where `planar` is not known, the header tells.
    pub fn open(path: &Path, planar: Option<bool>) -> Result<Self> {
        let unreadable = |cause| Error::input(format!("cannot read {}: {cause}", path.display()));
        let facts = path.metadata().map_err(unreadable)?;
        if !facts.is_file() || facts.len() > PARCEL_FILE_BYTES {
            let cause =
                format!("a list of parcels is a plain file of at most {} GiB", PARCEL_FILE_BYTES >> 30);
            return Err(Error::in_file(path, cause));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)).map_err(unreadable)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n");
        let mut list = Self { path: path.to_owned(), text, header: Header::default() };
        list.header = list.find_header(planar)?;
        let (head, body) = list.text.split_at(list.header.end);
        let rows = body.split_inclusive('\n').map(|line| if is_remark(line) { "\n" } else { line });
        list.text = [head].into_iter().chain(rows).collect();
        Ok(list)
    }

    /// It is the first line that is no comment, or else the last comment before that which will do, as NumPy writes it.
    fn find_header(&self, planar: Option<bool>) -> Result<Header> {
        let geometries = planar.map_or(vec![false, true], |planar| vec![planar]);
        let (mut end, mut commented) = (0, None);
        for line in self.text.split_inclusive('\n') {
            let start = end;
            end += line.len();
            let (names, is_comment) = (line.trim_start_matches('#'), line.starts_with('#'));
            if names.trim().bytes().all(|letter| SEPARATORS.contains(&letter)) || names.starts_with("sep=") {
                continue;
            }
            match Header::of(names, end, &geometries) {
                Ok(header) if is_comment => commented = Some(header),
                Ok(header) => return Ok(header),
                Err(_) if is_comment => {}
                Err(fault) => return commented.ok_or_else(|| self.error_at(start, fault)),
            }
        }
        commented.ok_or_else(|| self.error("it has no header"))
    }

    pub fn rows(&self) -> impl Iterator<Item = Result<Row>> {
        let mut reader = reader(self.header.separator, &self.text[self.header.end..]);
        let (mut record, mut count) = (StringRecord::new(), 0);
        std::iter::from_fn(move || {
            loop {
                let start = self.header.end + reader.position().byte() as usize;
                match reader.read_record(&mut record) {
                    Ok(false) => return None,
                    Ok(true) if record.iter().all(str::is_empty) => continue,
                    Ok(true) => count += 1,
                    Err(cause) => return Some(Err(self.error_at(start, cause))),
                }
                let values = match count {
                    ..=PARCELS => self.values_of(&record),
                    _ => Err(format!("a run takes at most {PARCELS} parcels")),
                };
                return Some(
                    values
                        .map(|values| Row { values, start })
                        .map_err(|cause| self.error_in_row(start, cause)),
                );
            }
        })
    }

    fn values_of(&self, record: &StringRecord) -> Result<[f64; 3], String> {
        let Header { separator, is_planar, columns, width, is_in_pascals, .. } = self.header;
        if record.as_slice().contains('\n') {
            return Err("a quote is not closed on its line".into());
        }
        if record.iter().skip(width).any(|value| !value.is_empty()) {
            return Err(format!("the row has {} values, and the header has {width} names", record.len()));
        }
        let value = |which: usize| {
            let (text, name) =
                (record.get(columns[which]).unwrap_or_default(), headings(is_planar)[which][0][0]);
            number(text, separator).map_err(|cause| format!("`{name}` {cause}"))
        };
        match [value(0)?, value(1)?, value(2)?] {
            [_, latitude, _] if !is_planar && latitude.abs() > 90.0 => {
                Err(format!("latitude {latitude} lies beyond the pole"))
            }
            [longitude, ..] if !is_planar && longitude.abs() > 720.0 => {
                Err(format!("longitude {longitude} is more than two turns; it must be in degrees"))
            }
            [east, north, pressure] => {
                Ok([east, north, if is_in_pascals { pressure / 100.0 } else { pressure }])
            }
        }
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::in_file(&self.path, cause)
    }

    pub fn error_about(&self, row: &Row, cause: impl Display) -> Error {
        self.error_in_row(row.start, cause)
    }

    /// A row starts with the blank lines before it.
    fn error_in_row(&self, start: usize, cause: impl Display) -> Error {
        self.error_at(self.text.len() - self.text[start..].trim_start_matches('\n').len(), cause)
    }

    fn error_at(&self, place: usize, cause: impl Display) -> Error {
        self.error(format!("line {}: {cause}", 1 + self.text[..place].matches('\n').count()))
    }
}

fn reader(separator: u8, text: &str) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes())
}

/// A spreadsheet's `#N/A`, or a name such as `#1`, is part of a row.
fn is_remark(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').chars().next().is_none_or(char::is_whitespace)
}

fn headings(is_planar: bool) -> [Heading; 3] {
    if is_planar { ON_PLANE } else { ON_SPHERE }
}

/// A name may carry its unit, as `p (hPa)`, `p [hPa]` or `p_hPa`.
fn column_of([names, units]: Heading, header: &StringRecord) -> Result<(usize, &str), String> {
    let is_among =
        |word: &str, known: &[&str]| known.iter().any(|known| known.eq_ignore_ascii_case(word.trim()));
    let mut found = None;
    for (column, text) in header.iter().map(|text| text.trim_matches('"')).enumerate() {
        let (name, unit) = text.split_once(['(', '[']).or(text.split_once('_')).unwrap_or((text, units[0]));
        let unit = unit.trim_end_matches([')', ']']);
        match (is_among(name, names), is_among(unit, units)) {
            (true, true) if found.replace((column, unit.trim())).is_some() => {
                return Err(format!("has `{}` twice", names[0]));
            }
            (true, false) if text.contains(['(', '[']) => {
                return Err(format!("gives `{}` in {}, not in {}", names[0], excerpt(unit), units[0]));
            }
            _ => {}
        }
    }
    found.ok_or_else(|| format!("has no `{}`", names[0]))
}

/// A comma is a decimal point, as it always is between semicolons, unless it may stand between thousands.
fn number(text: &str, separator: u8) -> Result<f64, String> {
    let may_be_thousands =
        |(whole, rest): (&str, &str)| rest.len() == 3 && whole.trim_start_matches('-') != "0";
    let parsed = match text.split_once(',') {
        _ if text.is_empty() => return Err("has no value".into()),
        None if text.is_ascii() => text.parse(),
        Some(halves) if separator != b';' && may_be_thousands(halves) => {
            return Err(format!(
                "is `{}`, whose comma may mark thousands or decimals; use a point",
                excerpt(text)
            ));
        }
        _ => text.replace(',', ".").replace('−', "-").parse(),
    };
    match parsed.ok().filter(|value: &f64| value.is_finite()) {
        // Adding zero turns −0 into 0.
        Some(value) if value.abs() < LARGEST => Ok(value + 0.0),
        Some(_) => Err(format!("is `{}`, which is too large", excerpt(text))),
        None => Err(format!("is `{}`, which is not a finite number", excerpt(text))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8], planar: Option<bool>) -> Result<Vec<[f64; 3]>, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let rows =
            List::open(file.path(), planar).and_then(|list| list.rows().map(|row| Ok(row?.values)).collect());
        rows.map_err(|error| error.to_string().split_once(": ").unwrap().1.to_owned())
    }

    #[test]
    fn a_list_reads_alike_however_it_was_saved() {
        let utf16 = "\u{feff}lon\tlat\tp\r\n10.5\t-20\t850\r\n0\t90\t0.125\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes);
        let texts = [
            "lon,lat,p\n10.5,-20,850\n0,90,0.125",
            "\u{feff}P;Lat;LON\r\n\r\n850;-20;10,5\r\n;;\r\n0,125;90;0\r\n\r\n",
            "\tlon\tlat\tp\n0\t10,5\t-20\t850\n1\t-0\t+90\t0,125\n",
            "sep=;\rLongitude (°E);Latitude [deg];p_hPa;p_error\r10.5;-20;8.5e2;1\r0;90;.125;\r",
            "# released at noon\n# lon, lat, p\n 10.5, -20 , 850,\n# the pole\n   \n0,90,0.125\n",
            "# lon, lat, p\nname,lon,lat,p (Pa)\n#1,10.5,−20,85000\n## it\"s the pole\n#2,0,90,12.5\n#",
            "\"name\",\"lon\",\"lat\",\"pressure\"\n\"Oslo, Blindern\",\"10,5\",-20,850\npole,0,90,0.125\n",
        ];
        for bytes in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16.collect()]) {
            let expected = vec![[10.5, -20.0, 850.0], [0.0, 90.0, 0.125]];
            assert_eq!(read(&bytes, Some(false)), Ok(expected), "{}", String::from_utf8_lossy(&bytes));
        }
        assert_eq!(read(b"y,x,p\n100,200,3\n", None), Ok(vec![[200.0, 100.0, 3.0]]));
    }

    #[test]
    fn a_fault_gets_its_line_and_its_cause() {
        for (text, expected) in [
            ("", "it has no header"),
            (
                "\n10,20,850\n",
                "line 2: the header has no `lon`, and has no `lat`, and has no `p`; it must name",
            ),
            ("lon;lat;z\n", "line 1: the header has no `p`;"),
            ("lon,lat,p,LAT\n", "line 1: the header has `lat` twice"),
            ("lon,lat,p (kPa)\n", "line 1: the header gives `p` in kPa, not in hPa"),
            ("lon,lat,p\n1,2,3\n#N/A,2,3\n", "line 3: `lon` is `#N/A`, which is not"),
            ("lon,lat,p\n465000,2,3\n", "line 2: longitude 465000 is more than two turns"),
            ("lon,lat,p\n1,2,1e308\n", "line 2: `p` is `1e308`, which is too large"),
            ("lon,lat,p\r\n1,2,3\r\n\r\n# so\r\n1,2\r\n", "line 5: `p` has no value"),
            ("lon,lat,p\n1,5,2,5,850\n", "line 2: the row has 5 values, and the header has 3 names"),
            ("lon,lat,p\n1,2,3\n1,45N,3\n", "line 3: `lat` is `45N`, which is not a finite number"),
            ("lon,lat,p\nnan,2,3\n", "line 2: `lon` is `nan`, which is not"),
            ("lon,lat,p\n1,91,3\n", "line 2: latitude 91 lies beyond the pole"),
            ("lon\tlat\tp\n1\t2\t1,000\n", "line 2: `p` is `1,000`, whose comma may mark thousands"),
            ("lon,lat,p,name\n1,2,3,\"a\n4,5,6,b\n", "line 2: a quote is not closed"),
        ] {
            let message = read(text.as_bytes(), Some(false)).unwrap_err();
            assert!(message.starts_with(expected), "{message}");
        }
    }
}
