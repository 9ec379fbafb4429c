//! The Tests place.
