use std::io::{self, Read};

fn main() {
    let mut text = String::new();
    io::stdin().read_to_string(&mut text).unwrap();
    let mut places: Vec<u64> = text.split_whitespace().skip(2).map(|token| token.parse().unwrap()).collect();
    places.push(0);
    places.sort();
    println!("{}", places.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap());
}
