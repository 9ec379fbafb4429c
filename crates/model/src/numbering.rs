//! Collections that number what they hold, in the order in which it came. Hashing names is much of an import's time.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

pub type NumberedSet<T> = IndexSet<T, RandomState>;
pub type NumberedMap<K, V> = IndexMap<K, V, RandomState>;
