/// Derives an id from content, the same on every machine and in every release.
#[derive(Clone, Default)]
pub struct Digest(blake3::Hasher);

impl Digest {
    /// `purpose` keeps ids of different things apart.
    pub fn of(purpose: &str) -> Self {
        Self::default().and(purpose)
    }

    /// Adds one part. Parts are delimited, so `"ab", "c"` differs from `"a", "bc"`.
    #[must_use]
    pub fn and(mut self, part: impl AsRef<[u8]>) -> Self {
        let part = part.as_ref();
        self.0.update(&(part.len() as u64).to_le_bytes()).update(part);
        self
    }

    #[must_use]
    pub fn and_all(self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        parts.into_iter().fold(self, Self::and)
    }

    /// Sixteen hexadecimal digits.
    pub fn id(&self) -> String {
        self.0.finalize().to_hex()[..16].to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moving_a_boundary_between_parts_changes_the_id() {
        let id = |parts: [&str; 2]| Digest::of("x").and_all(parts).id();
        assert_ne!(id(["ab", "c"]), id(["a", "bc"]));
    }
}
