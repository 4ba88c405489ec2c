//! Kills, full disks, and stores that change under a running server.
