//! A back end's refusal in the terms of the command line: flags for fields, and squares as typed.

use tonic::Code;

use super::Error;
use super::notation::Notation;
use crate::api::Fault;

#[derive(Clone, Default)]
pub(super) struct Terms {
    pub notation: Notation,
    /// The fields that something other than their usual flag has set, each with the name of that.
    /// Bare arguments have no name.
    pub sources: Vec<(&'static str, &'static str)>,
}

impl Terms {
    /// Words an [`Error::Status`], and leaves any other error as it is.
    pub fn explain(&self, error: Error) -> Error {
        let Error::Status(status) = error else { return error };
        let message = match Fault::of(&status) {
            Some(fault) => fault.message(
                &self.source(&fault.field).unwrap_or_default(),
                |field| self.source(field).unwrap_or_else(|| field.into()),
                |square| self.notation.show(square),
            ),
            None if status.message().is_empty() => status.code().description().to_lowercase(),
            None => status.message().into(),
        };
        match status.code() {
            Code::InvalidArgument => Error::Invalid(message),
            Code::ResourceExhausted => Error::Refused(message),
            _ => Error::Failed(message),
        }
    }

    /// What sets a field such as `board.blocked[2]`, unless bare arguments do.
    fn source(&self, field: &str) -> Option<String> {
        let field = field.split('[').next()?;
        if let Some(&(_, source)) = self.sources.iter().find(|source| source.0 == field) {
            return (!source.is_empty()).then(|| source.into());
        }
        match field {
            "" | "request" | "board" | "grid" | "start" | "target" | "path" | "queries" => None,
            "max_alternatives" => Some("--alternatives".into()),
            _ => Some(format!("--{}", field.trim_start_matches("board.").replace('_', "-"))),
        }
    }
}
