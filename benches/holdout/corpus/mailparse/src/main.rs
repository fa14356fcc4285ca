//! Parses 40 multipart messages, and decodes their headers, addresses, dates and bodies.

use std::fmt::Write;

use mailparse::{addrparse_header, dateparse, msgidparse, parse_mail, MailHeaderMap};

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DEFAULT_ITERATIONS: usize = 600;

/// Deterministic input generator (xorshift).
struct Rng(u64);

impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % n
    }
}

/// Order-dependent checksum that does not allocate.
struct Sum(u64);

impl Sum {
    fn num(&mut self, n: u64) {
        self.0 = (self.0 ^ n).wrapping_mul(0x100_0000_01b3).rotate_left(23);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.num(bytes.len() as u64);
        for chunk in bytes.chunks(8) {
            self.num(chunk.iter().fold(0, |w, &b| w << 8 | u64::from(b)));
        }
    }
}

const PEOPLE: [&str; 4] = [
    "Ada Byron <ada@example.org>",
    "\"Hopper, Grace\" <grace@navy.example.com>",
    "=?UTF-8?Q?Kurt_G=C3=B6del?= <kurt@example.net>",
    "build-robot@example.com",
];
const SUBJECTS: [&str; 3] = [
    "Minutes of the meeting",
    "=?ISO-8859-1?Q?R=E9sum=E9?= and a cover letter,\r\n as promised",
    "Re: =?UTF-8?B?R3LDvMOfZQ==?=",
];
const PARTS: [&str; 3] = [
    "Content-Type: text/plain; charset=utf-8; format=flowed\r\n\r\nThe figures are attached.\r\nTell me what you think.",
    "Content-Type: text/html; charset=\"iso-8859-1\"\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n\
     <p class=3D\"note\">Caf=E9 at nine, or =\r\nlater.</p>",
    "Content-Type: text/csv; name=\"figures.csv\"\r\nContent-Transfer-Encoding: base64\r\n\
     Content-Disposition: attachment; filename=\"figures.csv\"; size=18\r\n\r\nYSxiLGMKMSwyLDMKNCw1LDYK",
];

fn message(rng: &mut Rng, number: usize) -> String {
    let [from, to, copy] = [(); 3].map(|()| PEOPLE[rng.below(4)]);
    let mut text = format!(
        "Received: from relay{number}.example.org\r\n\tby mail.example.com with ESMTPS\r\n\
         From: {from}\r\nTo: {to},\r\n {copy}\r\nSubject: {}\r\nDate: {} Mar 2021 09:{:02}:00 +0100\r\n\
         References: <{number}.1@example.org> <{number}.2@example.org>\r\nMIME-Version: 1.0\r\n\
         Content-Type: multipart/mixed; boundary=\"part-{number}\"\r\n\r\n",
        SUBJECTS[rng.below(3)],
        1 + rng.below(28),
        rng.below(60),
    );
    for _ in 0..1 + rng.below(4) {
        write!(text, "--part-{number}\r\n{}\r\n", PARTS[rng.below(3)]).unwrap();
    }
    write!(text, "--part-{number}--\r\n").unwrap();
    text
}

fn main() {
    let iterations = std::env::args().nth(1).map_or(DEFAULT_ITERATIONS, |a| a.parse().expect("iteration count"));
    let mut sum = Sum(0xcbf2_9ce4_8422_2325);
    let mut rng = Rng(0x9e37_79b9_7f4a_7c15);
    let messages: Vec<String> = (0..40).map(|number| message(&mut rng, number)).collect();
    for _ in 0..iterations {
        for message in &messages {
            let mail = parse_mail(message.as_bytes()).unwrap();
            let value = |name| mail.headers.get_first_value(name).unwrap();
            sum.bytes(value("Subject").as_bytes());
            sum.num(dateparse(&value("Date")).unwrap() as u64);
            sum.num(msgidparse(&value("References")).unwrap().len() as u64);
            for name in ["From", "To"] {
                let addresses = addrparse_header(mail.headers.get_first_header(name).unwrap()).unwrap();
                sum.bytes(addresses.to_string().as_bytes());
            }
            for part in &mail.subparts {
                sum.bytes(part.ctype.mimetype.as_bytes());
                sum.num(part.get_content_disposition().params.len() as u64);
                sum.bytes(part.get_body().unwrap().as_bytes());
            }
        }
    }
    println!("{:016x}", sum.0);
}
