//! The attributes of a constraint instance.
