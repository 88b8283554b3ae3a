//! Model files, and the API that turns them into code.

mod decode;
mod error;
mod header;
mod language;
mod lex;
#[allow(missing_docs, clippy::missing_errors_doc, reason = "reached only through `__private`")]
mod source;

use std::fmt;
use std::io::Read;
use std::path::Path;

pub use error::{Error, Mistake};
pub use language::Language;
pub use source::Source;

use crate::diagnostic::Diagnostic;
use crate::emit::export::NOTICE;
use crate::emit::rust::{self, Owner, Target};
use crate::module::Module;
use crate::syntax::Header;
use error::Problem;

/// A `.pendulum` file that has no mistakes, with its equations derived.
///
/// The file holds what would stand inside `pendulum! { … }`, with or without that wrapper, as
/// UTF-8 or UTF-16 of at most 1 MB.
///
/// ```
/// use pendulum_codegen::{Language, ModelFile};
///
/// let model = ModelFile::parse("simple.pendulum", "root: l1")?;
/// assert_eq!(model.parameter_names(), ["g", "l1", "m1"]);
/// assert!(model.emit(Language::Text).contains("V = -m1*g*l1*cos(theta1)"));
/// # Ok::<(), pendulum_codegen::Error>(())
/// ```
pub struct ModelFile {
    module: Module,
    header: Option<Header>,
    runtime: String,
    source: Source,
    warnings: Vec<Diagnostic>,
}

impl ModelFile {
    /// Reads the file at `path`.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, has another encoding, is over 1 MB, or has mistakes.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Source::read(path.as_ref())?.derive()
    }

    /// Reads a model to its end. Errors call it `name`.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read).
    pub fn from_reader(name: &str, reader: impl Read) -> Result<Self, Error> {
        Source::from_reader(name, reader)?.derive()
    }

    /// Reads a model from its text. Errors call it `name`.
    ///
    /// # Errors
    ///
    /// If the text is over 1 MB or has mistakes.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::from_reader(name, text.as_bytes())
    }

    /// Makes the Rust code use this name for `pendulum-runtime`, if your manifest renames it.
    ///
    /// # Errors
    ///
    /// If no crate can have that name.
    pub fn runtime_crate(self, name: &str) -> Result<Self, Error> {
        let runtime = name.replace('-', "_");
        if !syn::parse_str::<syn::Ident>(&runtime).is_ok_and(|ident| ident == runtime)
            || runtime.starts_with("r#")
        {
            return Err(Error::plain(&format!("{name:?} is not the name of a crate")));
        }
        Ok(Self { runtime, ..self })
    }

    /// The name in `pub struct Name;`, or else `Pendulum`.
    pub fn name(&self) -> &str {
        &self.module.description.name
    }

    /// The names of the coordinates: `cart`, then each link that has no prescribed angle.
    pub fn coordinate_names(&self) -> Vec<&str> {
        self.module.description.coordinate_names()
    }

    /// The names of the parameters: those in `params`, then the implied ones.
    pub fn parameter_names(&self) -> Vec<&str> {
        self.module.description.parameter_names()
    }

    /// The contents of a file in `language`. The same model always gives the same bytes.
    pub fn emit(&self, language: Language) -> String {
        language.back_end().2(self)
    }

    /// Writes what [`emit`](Self::emit) gives to `path`. A failure leaves any old file whole.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn write(&self, language: Language, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        pendulum_files::save(path, self.emit(language).as_bytes())
            .map_err(|cause| Error::io("write", &path.display().to_string(), cause))
    }

    /// What `pendulum check` warns of, or nothing. It may change in any release.
    #[doc(hidden)]
    pub fn warnings(&self) -> String {
        let Source { name, text, .. } = &self.source;
        error::warnings(name, text, self.warnings.iter().cloned().map(Problem::from).collect())
    }

    /// What the runtime evaluates. It may change in any release.
    #[doc(hidden)]
    pub fn into_module(self) -> Module {
        self.module
    }

    /// The model once more, with all that other languages need and Rust works out by itself.
    fn exported(&self) -> Module {
        let Ok(mut checked) = self.source.check(None) else {
            unreachable!("it has been read before")
        };
        checked.model.is_exported = true;
        let mut module = checked.module();
        module.description.docs.clone_from(&self.module.description.docs);
        module
    }

    fn rust(&self) -> String {
        let owner = Owner::Generated(self.header.as_ref());
        let runtime = rust::crate_path(&self.runtime);
        let items = rust::items(&self.module, &Target { owner, runtime, is_file: true });
        let file = syn::parse2(items).expect("generated code is Rust, and the header was checked");
        format!("// {NOTICE}\n\n{}", spaced(&prettyplease::unparse(&file)))
    }
}

/// Puts an empty line between items, which `prettyplease` does not.
fn spaced(code: &str) -> String {
    let (mut text, mut after_item) = (String::new(), false);
    for line in code.lines() {
        let start = line.trim_start();
        if after_item
            && ["///", "#[", "const ", "impl ", "fn "].iter().any(|s| start.starts_with(s))
        {
            text.push('\n');
        }
        let is_declaration =
            ["const ", "pub ", "type ", "use "].iter().any(|s| start.starts_with(s));
        after_item = ["}", "};"].contains(&start)
            || start.ends_with("\";")
            || is_declaration && start.ends_with(';');
        text.extend([line, "\n"]);
    }
    text
}

impl fmt::Debug for ModelFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("ModelFile");
        fields.field("name", &self.name()).field("coordinates", &self.coordinate_names());
        fields.field("parameters", &self.parameter_names()).finish_non_exhaustive()
    }
}
