//! A position says whether a daemon leads, stands by, or does neither.

use rota_message::Message;
use rota_protocol::Pause;

#[derive(Clone)]
pub enum Position<L> {
    Leader(L),
    Standby(Standby),
    /// The daemon neither leads nor knows who does. The message says why.
    NoLeader(Message),
}

#[derive(Clone, PartialEq)]
pub struct Standby {
    pub term: i64,
    pub leader_url: String,
    pub pause: Pause,
}
