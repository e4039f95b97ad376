//! Requests as plain bytes, so that they may be malformed.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

/// Sends bytes to a judge that the test has started. Returns the status, if a reply came.
pub fn status_of(address: &str, request: &[u8]) -> Option<u16> {
    let mut socket = TcpStream::connect(address).unwrap();
    socket
        .set_read_timeout(Some(Duration::from_secs(90)))
        .unwrap();
    // A server may refuse a request before it has read all of it.
    let _ = socket.write_all(request);
    let mut start = [0; 12];
    match socket.read_exact(&mut start) {
        Ok(()) => Some(str::from_utf8(&start[9..]).unwrap().parse().unwrap()),
        Err(error) => {
            use std::io::ErrorKind::{ConnectionReset, UnexpectedEof};
            assert!(
                matches!(error.kind(), ConnectionReset | UnexpectedEof),
                "{error}"
            );
            None
        }
    }
}

/// Returns a request from its first line and headers, and its body.
pub fn request(head: &[u8], body: &[u8]) -> Vec<u8> {
    let end = format!("\r\nContent-Length: {}\r\n\r\n", body.len());
    [head, end.as_bytes(), body].concat()
}
