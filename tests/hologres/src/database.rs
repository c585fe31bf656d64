//! A minimal client for a PostgreSQL that asks for no password. It shares no code with Rota's.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::TcpStream;

use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::Message;
use postgres_protocol::message::frontend;
use url::Url;

pub struct Connection {
    stream: TcpStream,
    received: BytesMut,
}

#[derive(Default)]
pub struct Table {
    /// Names and type OIDs.
    pub columns: Vec<(String, u32)>,
    pub rows: Vec<Vec<Option<String>>>,
    pub tag: String,
}

#[derive(Debug)]
pub struct Error {
    pub code: String,
    pub message: String,
}

impl Connection {
    pub fn open(url: &Url) -> Self {
        let stream = TcpStream::connect((url.host_str().unwrap(), url.port().unwrap())).unwrap();
        let mut connection = Self { stream, received: BytesMut::new() };
        let mut message = BytesMut::new();
        let login = [("user", url.username()), ("database", &url.path()[1..])];
        frontend::startup_message(login, &mut message).unwrap();
        connection.exchange(&message).unwrap();
        connection
    }

    pub fn query(&mut self, sql: &str) -> Result<Table, Error> {
        let mut message = BytesMut::new();
        frontend::query(sql, &mut message).unwrap();
        self.exchange(&message)
    }

    #[track_caller]
    pub fn must(&mut self, sql: &str) -> Table {
        self.query(sql).unwrap()
    }

    fn exchange(&mut self, message: &[u8]) -> Result<Table, Error> {
        self.stream.write_all(message).unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (mut table, mut error) = (Table::default(), None);
        loop {
            match self.receive() {
                Some(Message::RowDescription(body)) => {
                    let columns =
                        body.fields().map(|column| Ok((column.name().into(), column.type_oid())));
                    table.columns = columns.collect().unwrap();
                }
                Some(Message::DataRow(body)) => {
                    let cells = body.ranges().map(|at| Ok(at.map(|at| text(&body.buffer()[at]))));
                    table.rows.push(cells.collect().unwrap());
                }
                Some(Message::CommandComplete(body)) => table.tag = body.tag().unwrap().into(),
                Some(Message::ErrorResponse(body)) => {
                    let fields =
                        body.fields().map(|field| Ok((field.type_(), text(field.value_bytes()))));
                    let fields: HashMap<u8, String> = fields.collect().unwrap();
                    let [code, message] = [b'C', b'M'].map(|key| fields[&key].clone());
                    error = Some(Error { code, message });
                }
                Some(Message::ReadyForQuery(_)) => return error.map_or(Ok(table), Err),
                Some(_) => {}
                None => return Err(error.expect("PostgreSQL hung up")),
            }
        }
    }

    fn receive(&mut self) -> Option<Message> {
        loop {
            if let Some(message) = Message::parse(&mut self.received).unwrap() {
                return Some(message);
            }
            let mut chunk = [0; 16 << 10];
            let length = self.stream.read(&mut chunk).ok().filter(|length| *length > 0)?;
            self.received.extend_from_slice(&chunk[..length]);
        }
    }
}
