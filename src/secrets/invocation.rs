//! The secrets on a command line and in its environment.

use super::Secrets;
use crate::value::Value;

impl Secrets {
    /// For messages that are made before any file is read, when nothing says yet which variables are sensitive.
    pub fn of_invocation<'a>(
        arguments: &[String],
        environment: impl Iterator<Item = (&'a String, &'a String)>,
    ) -> Secrets {
        let mut secrets = Secrets::default();
        for (at, argument) in arguments.iter().enumerate() {
            // A stray space, as in `--var password= x`, makes a value an argument of its own.
            let may_be_value = at > 0 && arguments[at - 1].ends_with('=');
            if !argument.contains(['=', ':']) && !may_be_value {
                secrets.keep_name_visible(argument);
            }
            secrets.add_argument(argument, arguments.get(at + 1));
        }
        for (name, value) in environment {
            if name.starts_with("TF") {
                secrets.add(name, &Value::string(value));
            }
        }
        secrets
    }

    /// Adds `name=value` or `--option=name=value`. Any other argument is ignored.
    fn add_argument(&mut self, argument: &str, next_argument: Option<&String>) {
        let assignment = match argument.split_once('=') {
            Some((option, rest)) if option.starts_with('-') => rest,
            _ => argument,
        };
        let Some((name, value)) = assignment.split_once('=') else { return };
        let is_path = name.contains('/');
        if is_path {
            return;
        }
        // Whatever its name, the variable may be declared sensitive.
        self.add_text(assignment);
        let value = match next_argument {
            Some(next) if value.is_empty() && !next.starts_with('-') => next,
            _ => value,
        };
        self.add(name, &Value::string(value));
    }
}
