//! The words on a fence. A value with spaces stands in quotes.

/// Markdown would end the line or the fence at these, or read them as escapes.
const ENCODED: [(&str, &str); 7] = [
    ("%", "%25"),
    ("\"", "%22"),
    ("`", "%60"),
    ("\\", "%5C"),
    ("&", "%26"),
    ("\n", "%0A"),
    ("\r", "%0D"),
];

/// Each word, without the quotes around its value.
pub fn read(info: &str) -> Vec<String> {
    let (mut words, mut rest) = (Vec::new(), info.trim_start());
    while let Some(word) = rest.split_whitespace().next() {
        let quoted = word.split_once("=\"").and_then(|(key, _)| {
            let (value, after) = rest[key.len() + 2..].split_once('"')?;
            let decode = |text: String, (own, code): &(&str, &str)| text.replace(code, own);
            Some((format!("{key}={}", ENCODED.iter().rev().fold(value.into(), decode)), after))
        });
        let (word, after) = quoted.unwrap_or((word.into(), &rest[word.len()..]));
        words.push(word);
        rest = after.trim_start();
    }
    words
}

pub fn written(word: &str) -> String {
    let is_special = |letter: char| letter.is_whitespace() || "\"`\\&".contains(letter);
    let Some((key, value)) = word.split_once('=').filter(|(_, value)| value.contains(is_special))
    else {
        return word.replace(is_special, "_");
    };
    // A percent sign is a common unit, and stays as it is where it could start no code.
    let has_code = ENCODED.iter().any(|(_, code)| value.contains(code));
    let encode = |text: String, (own, code): &(&str, &str)| text.replace(own, code);
    let value = ENCODED[usize::from(!has_code)..].iter().fold(value.into(), encode);
    format!("{}=\"{value}\"", key.replace(is_special, "_"))
}
