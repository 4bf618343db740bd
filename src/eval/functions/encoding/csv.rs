//! `csvdecode`. Terraform rejects stray quotes, which CSV libraries accept.

use crate::eval::functions::cursor::Cursor;
use crate::eval::functions::{Arguments, CallError, Outcome, room_for};
use crate::source::Str;
use crate::value::{Type, Value};

pub fn decode(arguments: &Arguments) -> Outcome {
    let text = arguments.text(0);
    let text = text.strip_suffix('\r').unwrap_or(text).replace("\r\n", "\n");
    let mut rest = Cursor(&text);
    read_table(&mut rest).map_err(|error| {
        let line = 1 + text[..text.len() - rest.0.len()].matches('\n').count();
        CallError { message: format!("on line {line} of the CSV, {}", error.message), ..error }
    })
}

fn invalid(message: impl Into<String>) -> CallError {
    CallError::argument(0, message)
}

fn read_table(rest: &mut Cursor) -> Outcome {
    let header = read_record(rest)?.ok_or_else(|| invalid("the column names are missing"))?;
    let blank = Value::object(header.iter().map(|name| (name.clone(), Value::null(Type::String))));
    if blank.parts().count() < header.len() {
        return Err(invalid("two columns have the same name"));
    }
    let mut rows = Vec::new();
    while let Some(record) = read_record(rest)? {
        if record.len() != header.len() {
            return Err(invalid(format!("the number of fields is {}, not {}", record.len(), header.len())));
        }
        room_for(rows.len() * header.len())?;
        rows.push(Value::object(header.iter().cloned().zip(record.into_iter().map(Value::string))));
    }
    Ok(Value::list(blank.ty(), rows))
}

fn read_record(rest: &mut Cursor) -> Outcome<Option<Vec<Str>>> {
    rest.take_while(|c| c == '\n');
    if rest.is_done() {
        return Ok(None);
    }
    let mut fields = vec![read_field(rest)?];
    while rest.skip(",") {
        room_for(fields.len())?;
        fields.push(read_field(rest)?);
    }
    match rest.peek() {
        None | Some('\n') => Ok(Some(fields)),
        _ => Err(invalid("a quote is out of place: quote the whole field, and double any quotes in it")),
    }
}

fn read_field(rest: &mut Cursor) -> Outcome<Str> {
    if !rest.skip("\"") {
        return Ok(rest.take_while(|c| !matches!(c, ',' | '\n' | '"')).into());
    }
    let mut field = String::new();
    loop {
        field += rest.take_until("\"").ok_or_else(|| invalid("a quote is never closed"))?;
        if !rest.skip("\"") {
            return Ok(field.into());
        }
        field.push('"');
    }
}
