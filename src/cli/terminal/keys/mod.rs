//! Single keys from the terminal, as they are pressed.

#[cfg(unix)]
mod unix;

#[cfg(unix)]
pub(crate) use unix::Keys;

#[derive(Clone, Copy)]
#[cfg_attr(not(unix), expect(dead_code, reason = "no key is read"))]
pub(crate) enum Key {
    Pause,
    Forward,
    Back,
    Quit,
}

/// On other systems an animation plays without keys.
#[cfg(not(unix))]
pub(crate) enum Keys {}

#[cfg(not(unix))]
impl Keys {
    pub fn open() -> Option<Self> {
        None
    }

    pub fn wait(&self, _: std::time::Duration) -> Option<Key> {
        match *self {}
    }
}
