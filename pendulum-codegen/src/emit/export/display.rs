//! Breaks LaTeX formulas into lines, with nothing but `amsmath` wherever that is enough.

/// As [`width`] counts. A line leaves room for its number in the text of a plain `article`, and
/// only a lone term or a matrix may be as wide as our own page allows.
const LINE_WIDTH: f64 = 70.0;
const PAGE_WIDTH: f64 = 84.0;
/// What `amsmath` allows.
const MOST_COLUMNS: usize = 10;

/// What [`flowing`] needs in the preamble.
pub const MACROS: &str = r"% A formula that breaks into lines by itself, between terms where it can.
\newcommand{\formula}[1]{{\par\raggedright\hangindent=3em\lineskiplimit=4pt\lineskip=4pt
  \binoppenalty=200 \relpenalty=0 \hyphenpenalty=400
  \renewcommand{\,}{\*\mskip\thinmuskip}$\displaystyle #1$\par}}
";

/// An equation, which may break between any two pieces.
pub struct Line {
    pub head: String,
    pub pieces: Vec<String>,
}

/// Numbered equations that are aligned after their heads, unless a piece is too wide for that.
pub fn display(lines: &[Line]) -> String {
    let indent = lines.iter().map(|line| width(&line.head)).fold(0.0, f64::max);
    let fits = |piece: &String| piece.ends_with("{bmatrix}") || indent + width(piece) <= PAGE_WIDTH;
    if !lines.iter().flat_map(|line| &line.pieces).all(fits) {
        return flowing(lines);
    }
    let broken = |line: &Line| {
        let (mut text, mut filled) = (format!("{} &", line.head), indent);
        for (place, piece) in line.pieces.iter().enumerate() {
            if place > 0 && filled + width(piece) > LINE_WIDTH {
                text.push_str(" \\notag \\\\\n  &\\quad");
                filled = indent + 2.0;
            }
            text.extend([" ", piece]);
            filled += width(piece);
        }
        text
    };
    let rows: Vec<_> = lines.iter().map(broken).collect();
    format!("\\begin{{align}}\n{}\n\\end{{align}}\n", rows.join(" \\\\\n"))
}

/// A paragraph for each line, which TeX may break even inside a piece.
pub fn flowing(lines: &[Line]) -> String {
    let paragraph = |Line { head, pieces }: &Line| {
        ["\\formula{", head, " ", &pieces.join("\n  \\allowbreak "), "}\n"].concat()
    };
    lines.iter().map(paragraph).collect()
}

/// The matrix with these rows, if it fits on a line.
pub fn matrix(rows: &[Vec<String>]) -> Option<String> {
    let column = |j: usize| 2.0 + rows.iter().map(|row| width(&row[j])).fold(0.0, f64::max);
    let fits = rows.len() <= MOST_COLUMNS && (0..rows.len()).map(column).sum::<f64>() <= LINE_WIDTH;
    let rows: Vec<_> = rows.iter().map(|row| row.join(" & ")).collect();
    fits.then(|| format!("\\begin{{bmatrix}}\n  {}\n\\end{{bmatrix}}", rows.join(" \\\\[2pt]\n  ")))
}

/// How many digits wide some mathematics is at most, roughly. A fraction counts as set in one line.
fn width(source: &str) -> f64 {
    let (mut sum, mut rest) = (0.0, source);
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        sum += match first {
            '\\' => {
                let length = rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len());
                let (command, after) = rest.split_at(length.max(1).min(rest.len()));
                rest = after;
                match command {
                    "dot" | "ddot" | "tilde" | "frac" | "tfrac" | "mathit" | "mathrm"
                    | "mathbf" | "operatorname" => 0.0,
                    "," | "left" | "right" => 0.35,
                    "quad" | "sqrt" | "ln" | "cdot" | "colon" => 2.0,
                    "sin" | "cos" | "tan" | "exp" => 3.0,
                    "sinh" | "cosh" | "tanh" | "min" | "max" => 4.0,
                    "arcsin" | "arccos" | "arctan" => 6.0,
                    _ => 1.2,
                }
            }
            '{' | '}' | '_' | '^' | ' ' => 0.0,
            '+' | '-' | '=' => 2.5,
            'm' | 'w' | 'A'..='Z' => 1.75,
            'i' | 'l' | 't' | '.' | ',' | '(' | ')' => 0.75,
            _ => 1.0,
        };
    }
    sum
}
