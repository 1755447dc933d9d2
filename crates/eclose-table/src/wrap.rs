//! Text that fits a terminal.

/// The columns of a terminal.
pub const TERMINAL_WIDTH: usize = 80;

/// The pieces, parted by spaces, with as many on each line as fit. Later lines are indented.
pub fn wrapped(indent: usize, pieces: impl IntoIterator<Item: AsRef<str>>) -> String {
    let (mut text, mut used) = (String::new(), 0);
    for piece in pieces {
        let width = piece.as_ref().chars().count();
        if used > indent && used + 1 + width > TERMINAL_WIDTH {
            text += &format!("\n{:indent$}", "");
            used = indent;
        } else if used > 0 {
            text.push(' ');
            used += 1;
        }
        text += piece.as_ref();
        used += width;
    }
    text
}
