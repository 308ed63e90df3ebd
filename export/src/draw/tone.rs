//! The parts that something can play in a picture. Each has a line of its own as well as a colour.

/// How something is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    /// In ink.
    #[default]
    Plain,
    /// Thin and grey, for what is beside the point.
    Faint,
    /// Shaded.
    Kept,
    /// Dashed.
    Deleted,
    /// Heavy.
    New,
    /// Heavy, and shaded.
    Matched,
    /// In heavy dashes and dots, on a glow.
    Offending,
    /// Dotted.
    Silent,
    /// Shaded in one of [`Tone::CLASSES`] colours, which take turns. A tag must tell the classes apart.
    Class(usize),
}

pub(super) struct Pen {
    pub(super) name: &'static str,
    /// On light paper and on dark.
    pub(super) colours: [u32; 2],
    pub(super) width: f64,
    pub(super) dashes: &'static [f64],
    /// The opacity of the inside of an outline.
    pub(super) shade: f64,
}

/// On light paper and on dark.
pub(super) const PAPER: [u32; 2] = [0xffffff, 0x16181d];
const INK: [u32; 2] = [0x1b1d22, 0xe8eaee];
const CLASSES: [(&str, [u32; 2]); 8] = [
    ("blue", [0x0b5cad, 0x7db8ff]),
    ("amber", [0x9a5b00, 0xf2bd5c]),
    ("green", [0x11713d, 0x6fd69a]),
    ("purple", [0x7a35b5, 0xcfa4ff]),
    ("rose", [0xb3255b, 0xff95bb]),
    ("teal", [0x06707a, 0x5fd6e0]),
    ("olive", [0x5f6b00, 0xc9d660]),
    ("slate", [0x4c5870, 0xadb9d1]),
];

impl Tone {
    /// How many colours classes have.
    pub const CLASSES: usize = CLASSES.len();

    pub(super) fn all() -> impl Iterator<Item = Tone> {
        use Tone::*;
        [Plain, Faint, Kept, Deleted, New, Matched, Offending, Silent]
            .into_iter()
            .chain((0..Tone::CLASSES).map(Class))
    }

    pub(super) fn pen(self) -> Pen {
        let (name, colours, width, dashes, shade): (_, _, _, &[f64], _) = match self {
            Tone::Plain => ("plain", INK, 1.1, &[], 0.0),
            Tone::Faint => ("faint", [0x757b87, 0x8d94a1], 0.7, &[], 0.0),
            Tone::Kept => ("kept", INK, 1.1, &[], 0.12),
            Tone::Deleted => ("deleted", [0xbb2222, 0xff8f85], 1.4, &[4.0, 2.5], 0.05),
            Tone::New => ("new", [0x11713d, 0x6fd69a], 2.3, &[], 0.05),
            Tone::Matched => ("matched", [0x0b5cad, 0x7db8ff], 2.0, &[], 0.14),
            Tone::Offending => {
                ("offending", [0xc2410c, 0xffab5e], 2.2, &[6.0, 1.8, 1.8, 1.8], 0.16)
            }
            Tone::Silent => ("silent", [0x7a35b5, 0xcfa4ff], 1.5, &[1.5, 2.2], 0.0),
            Tone::Class(class) => {
                let (name, colours) = CLASSES[class % Tone::CLASSES];
                (name, colours, 1.4, &[], 0.18)
            }
        };
        Pen { name, colours, width, dashes, shade }
    }

    pub(super) fn is_bold(self) -> bool {
        matches!(self, Tone::New | Tone::Matched | Tone::Offending)
    }
}
