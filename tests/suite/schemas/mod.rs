//! The message schemas: what they accept, what they say of the rest, and whether the
//! specification's own schemas agree.

mod agreement;
mod differences;
mod examples;
mod mutation;
mod official;
mod recorded;
mod violations;
