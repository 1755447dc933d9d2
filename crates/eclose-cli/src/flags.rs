//! Libraries name an option as Rust and TOML do. Their messages get its flag here.

/// The text with each "set `name`" as "pass --name", and "set `name` to 3" as "pass --name 3".
pub(crate) fn with_flags(text: &str) -> String {
    let mut pieces = text.split("set `");
    let mut flagged = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_name =
            |name: &str| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        let starts_word = !flagged.ends_with(char::is_alphanumeric);
        flagged += &match piece.split_once('`').filter(|(name, _)| starts_word && is_name(name)) {
            Some((name, rest)) => match rest.strip_prefix(" to ") {
                Some(value) => format!("pass --{name} {value}"),
                None => format!("pass --{name}{rest}"),
            },
            None => format!("set `{piece}"),
        };
    }
    flagged
}

#[cfg(test)]
mod tests {
    use super::with_flags;

    #[test]
    fn options_become_flags_and_other_text_stays() {
        assert_eq!(
            with_flags("set `date-order` to dmy, or set `categorical`; the offset `x`, set `A b`"),
            "pass --date-order dmy, or pass --categorical; the offset `x`, set `A b`"
        );
    }
}
