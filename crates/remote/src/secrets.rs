//! Where a source's secret is kept.

use std::ops::Range;

use driftbook_model::Result;
use secrecy::{ExposeSecret, SecretString};

use crate::{Source, google::Google, http::unreachable};

/// Windows holds 2,560 bytes of UTF-16 in an entry, and a letter takes at most four. A key file has about 2,400 letters.
const LETTERS_AN_ENTRY: usize = 640;

/// One source's secret in the system's keyring. It is filed under the address too, so a workspace that
/// gives the same name to another host finds nothing. A secret that fills an entry goes on in the next.
pub struct Keyring(String);

impl Keyring {
    pub fn of(name: &str, source: &Source) -> Result<Self> {
        Ok(Self(format!("{name} ({} at {})", source.service(), source.origin()?)))
    }

    fn entry(&self, index: usize) -> keyring::Result<keyring::Entry> {
        let part = if index == 0 { String::new() } else { format!(", part {}", index + 1) };
        keyring::Entry::new("driftbook", &format!("{}{part}", self.0))
    }

    fn parts(&self) -> keyring::Result<Vec<SecretString>> {
        let mut parts = Vec::<SecretString>::new();
        let is_full =
            |part: &SecretString| part.expose_secret().chars().count() == LETTERS_AN_ENTRY;
        while parts.last().is_none_or(is_full) {
            match self.entry(parts.len())?.get_password() {
                Err(keyring::Error::NoEntry) => break,
                part => parts.push(part?.into()),
            }
        }
        Ok(parts)
    }

    /// The last goes first, so whatever a failure leaves is found the next time.
    fn delete(&self, parts: Range<usize>) -> keyring::Result<()> {
        parts.rev().try_for_each(|index| self.entry(index)?.delete_credential())
    }

    /// A token, a password, or the text of a Google key file.
    pub fn set(&self, name: &str, secret: &str) -> Result<()> {
        if secret.starts_with('{') {
            Google::from_key("the key", secret, "give the JSON file as Google made it")?;
        }
        let letters: Vec<_> = secret.chars().collect();
        let write = || {
            let parts = letters.chunks(LETTERS_AN_ENTRY);
            self.delete(parts.len()..self.parts()?.len())?;
            (parts.enumerate()).try_for_each(|(index, part)| {
                self.entry(index)?.set_password(&String::from_iter(part))
            })
        };
        write().map_err(|cause| {
            unreachable(format!("the system's keyring cannot keep the secret: {cause}"))
                .help(format!("on a machine without one, set {}", variable(name)))
        })
    }

    /// A machine without a keyring has no secret in it.
    pub(crate) fn get(&self) -> Result<Option<SecretString>> {
        match self.parts() {
            Ok(parts) if !parts.is_empty() => {
                Ok(Some(parts.iter().map(ExposeSecret::expose_secret).collect::<String>().into()))
            }
            Ok(_) | Err(keyring::Error::NoDefaultStore) => Ok(None),
            Err(cause) => {
                Err(unreachable(format!("cannot read the system's keyring: {cause}"))
                    .help("unlock it"))
            }
        }
    }

    /// False where no keyring answers, so that none could be looked into.
    pub fn remove(&self) -> Result<bool> {
        match self.parts().and_then(|parts| self.delete(0..parts.len())) {
            Ok(()) => Ok(true),
            Err(keyring::Error::NoDefaultStore) => Ok(false),
            Err(cause) => Err(unreachable(format!(
                "the system's keyring did not give up the secret: {cause}"
            ))),
        }
    }
}

/// The environment variable that takes the place of the keyring.
pub(crate) fn variable(source_name: &str) -> String {
    format!("DRIFTBOOK_TOKEN_{}", source_name.to_uppercase().replace('-', "_"))
}
