//! `audit`, live and from recordings.
