//! A router on loopback, with the quirks that miniupnpd cannot be given.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};

use super::*;

const PPP: &str = "urn:schemas-upnp-org:service:WANPPPConnection:1";
const IP: &str = "urn:schemas-upnp-org:service:WANIPConnection:1";

fn answer(path: &str, request: &str, outside: [&str; 2]) -> String {
    let service = |kind, path| {
        format!(
            "<service><serviceType>{kind}</serviceType><SCPDURL>/actions</SCPDURL><controlURL>{path}</controlURL></service>"
        )
    };
    let soap = |action: &str, content: &str| {
        format!(
            r#"<s:Envelope xmlns:s="s"><s:Body><u:{action}Response xmlns:u="u">{content}</u:{action}Response></s:Body></s:Envelope>"#
        )
    };
    let action = |name| {
        let argument = "<argument><name>NewInternalClient</name><direction>in</direction></argument>";
        format!("<action><name>{name}</name><argumentList>{argument}</argumentList></action>")
    };
    match path {
        "/root" => format!(
            "<root><device><serviceList>{}{}</serviceList></device></root>",
            service(PPP, "/ppp"),
            service(IP, "ip")
        ),
        "/actions" => format!("<scpd><actionList>{}</actionList></scpd>", action("AddPortMapping")),
        _ if request.contains("AddPortMapping") => {
            assert!(path == "/ip" && request.contains("<NewInternalClient>127.0.0.1<"), "{path} {request}");
            soap("AddPortMapping", "")
        }
        _ => {
            let address = outside[usize::from(path == "/ip")];
            soap("GetExternalIPAddress", &format!("<NewExternalIPAddress>{address}</NewExternalIPAddress>"))
        }
    }
}

fn serve(stream: TcpStream, outside: [&str; 2]) {
    let mut reader = BufReader::new(&stream);
    let head = Vec::from_iter(reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut request = String::new();
    reader.take(length.unwrap_or(0)).read_to_string(&mut request).unwrap();
    let body = answer(head[0].split(' ').nth(1).unwrap(), &request, outside);
    write!(&stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len()).unwrap();
}

/// What a host is told by a router whose two connections give these outside addresses.
fn status_with(outside: [&'static str; 2]) -> Status {
    let searches = UdpSocket::bind("127.0.0.1:0").unwrap();
    let web = TcpListener::bind("127.0.0.1:0").unwrap();
    let group = searches.local_addr().unwrap();
    let location = web.local_addr().unwrap();
    std::thread::spawn(move || {
        let (_, from) = searches.recv_from(&mut [0; 1500]).unwrap();
        searches
            .send_to(format!("HTTP/1.1 200 OK\r\nLOCATION: http://{location}/root\r\n\r\n").as_bytes(), from)
            .unwrap();
        for stream in web.incoming() {
            serve(stream.unwrap(), outside);
        }
    });
    let (_, stopping) = mpsc::channel();
    let (reports, reported) = mpsc::channel();
    keep_open(([127, 0, 0, 1], 5000).into(), group, &stopping, |status| reports.send(status).unwrap());
    reported.recv().unwrap()
}

#[test]
fn an_idle_connection_is_passed_over_and_only_a_private_address_is_called_a_carrier_s_nat() {
    for idle in ["", "0.0.0.0", "169.254.3.3"] {
        assert_eq!(status_with([idle, "11.22.33.1"]), Status::Open(([11, 22, 33, 1], 5000).into()));
        assert_eq!(status_with([idle, idle]), Status::NoAddress { port: 5000 });
    }
    for private in ["100.64.0.1", "10.0.0.1", "192.0.0.2"] {
        assert_eq!(status_with(["", private]), Status::BehindCarrierNat);
    }
}
