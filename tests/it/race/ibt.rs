//! Writes the sim's binary files. The benchmark uses it too.

const HEADER_BYTES: usize = 144;
const VARIABLE_BYTES: usize = 144;

/// The sim's type codes.
#[derive(Clone, Copy)]
pub enum Type {
    Bool = 1,
    Int = 2,
    Float = 4,
    Double = 5,
}

impl Type {
    fn bytes(self, value: f64) -> Vec<u8> {
        match self {
            Self::Bool => vec![value as u8],
            Self::Int => (value as i32).to_le_bytes().into(),
            Self::Float => (value as f32).to_le_bytes().into(),
            Self::Double => value.to_le_bytes().into(),
        }
    }
}

/// Each variable's name, type and count.
pub struct Layout(pub Vec<(String, Type, usize)>);

impl Layout {
    /// Variables past the end of `values` are zero.
    pub fn row(&self, values: &[f64]) -> Vec<u8> {
        let types = self.0.iter().flat_map(|&(_, kind, count)| vec![kind; count]);
        types
            .zip(values.iter().chain(std::iter::repeat(&0.0)))
            .flat_map(|(kind, &value)| kind.bytes(value))
            .collect()
    }

    /// All that comes before the rows. A dump has a row for each of several `ticks`. An `.ibt`
    /// file has one tick, and counts its `rows` only once it is closed.
    pub fn head(&self, text: &[u8], started: i64, ticks: &[usize], rows: usize) -> Vec<u8> {
        let (row_bytes, text_at) =
            (self.row(&[]).len(), HEADER_BYTES + VARIABLE_BYTES * self.0.len());
        let mut bytes = vec![0; text_at];
        let mut put = |at: usize, value: &[u8]| bytes[at..at + value.len()].copy_from_slice(value);
        let int = |value: usize| (value as i32).to_le_bytes();
        let fields = [
            (0, 2),
            (8, 60),
            (16, text.len()),
            (20, text_at),
            (24, self.0.len()),
            (28, HEADER_BYTES),
        ];
        for (at, value) in
            fields.into_iter().chain([(32, ticks.len()), (36, row_bytes), (140, rows)])
        {
            put(at, &int(value));
        }
        for (n, &tick) in ticks.iter().enumerate() {
            put(48 + 16 * n, &[int(tick), int(text_at + text.len() + n * row_bytes)].concat());
        }
        put(112, &started.to_le_bytes());
        let mut offset = 0;
        for (n, (name, kind, count)) in self.0.iter().enumerate() {
            let at = HEADER_BYTES + VARIABLE_BYTES * n;
            put(at, &[int(*kind as usize), int(offset), int(*count)].concat());
            put(at + 16, name.as_bytes());
            offset += kind.bytes(0.0).len() * count;
        }
        [&bytes, text].concat()
    }
}
