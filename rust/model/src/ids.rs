//! Typed indices into the model's flat vectors.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// The id as an index.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A variable, numbered in order of declaration. Inside a form: a position in the scope.
    VarId,
    /// A constraint, numbered in order of statement.
    ConstraintId,
    /// A domain; equal domains have equal ids.
    DomainId,
    /// A form; equal forms have equal ids.
    FormId,
}
