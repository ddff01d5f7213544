//! Lines typed at a terminal, with editing and a history that outlasts the process.

use std::path::PathBuf;
use std::{env, fs};

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use crate::cli::Error;

/// Begins the prompt and each answer to it.
pub(crate) const PROMPT: &str = "🐴 ";

pub(crate) struct Prompt {
    editor: DefaultEditor,
    history: Option<PathBuf>,
}

impl Prompt {
    pub fn open() -> Result<Self, Error> {
        let mut editor = DefaultEditor::new().map_err(|error| failure(&error))?;
        let history = history_file();
        if let Some(file) = &history {
            // The prompt works without a history, as on a first run or in a read-only home.
            let _ = editor.load_history(file);
        }
        Ok(Self { editor, history })
    }

    /// The next line that is not blank, or `None` once the user has left.
    pub fn read(&mut self) -> Result<Option<String>, Error> {
        loop {
            let line = match self.editor.readline(PROMPT) {
                Ok(line) => line,
                Err(ReadlineError::Eof | ReadlineError::Interrupted) => return Ok(None),
                Err(error) => return Err(failure(&error)),
            };
            match line.trim().to_lowercase().as_str() {
                "" => {}
                "exit" | "quit" => return Ok(None),
                _ => {
                    self.remember(&line);
                    return Ok(Some(line));
                }
            }
        }
    }

    /// Saves each line as it comes, since Ctrl-C during a search leaves no later chance.
    fn remember(&mut self, line: &str) {
        let _ = self.editor.add_history_entry(line);
        if let Some(file) = &self.history {
            let _ = self.editor.append_history(file);
        }
    }
}

fn history_file() -> Option<PathBuf> {
    let state = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = state.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("knight");
    fs::create_dir_all(&folder).ok()?;
    Some(folder.join("history"))
}

fn failure(error: &ReadlineError) -> Error {
    Error::Failed(format!("cannot read the terminal: {error}"))
}
