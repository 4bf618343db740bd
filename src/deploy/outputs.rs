//! Saving and showing the outputs of a deployment.

use super::folder::{OUTPUTS, PRIVATE};
use super::run::Deployment;
use super::terraform::Terraform;
use super::{End, Happening, Outcome, Step};
use crate::failure::Failure;
use crate::plan::without_wrapper;
use crate::report::{nested, result_json, result_text};
use crate::source::decode;
use crate::value::{Marks, Value, json};

impl Deployment<'_> {
    pub(super) async fn save_outputs(&self, terraform: &Terraform<'_>) -> Result<(), End> {
        let session = self.session;
        session.begin(Step::SaveOutputs, &format!("saving the outputs in {}", self.folder.display(OUTPUTS))).await;
        let listed = session.execute_to_end(terraform, Step::SaveOutputs, &["output", "-json"]).await?;
        if let Some(reason) = &listed.failure {
            session.show_errors(&listed).await;
            return Err(End::new(Outcome::Failed, format!("the plan was applied, but {reason}")));
        }
        let listed = decode(&listed.stdout);
        let listed = without_wrapper(&listed);
        let outputs = json::decode(listed).map_err(|_| Failure::unreadable("the outputs", "they are not JSON"))?;
        self.folder.write(OUTPUTS, listed.as_bytes(), PRIVATE).await?;

        let outputs = outputs.as_entries().unwrap_or_default().iter();
        let values: Vec<_> = outputs.filter_map(|(name, output)| Some((name, marked_value(output)?))).collect();
        values.iter().for_each(|(name, value)| session.secrets.borrow_mut().add(name, value));
        for (name, value) in values {
            let [json, text] = [result_json, result_text].map(|show| show(name, &value, &session.secrets.borrow()));
            session.tell(Happening::Output { name: session.clean(name), result: nested(json), text }).await;
        }
        Ok(())
    }
}

fn marked_value(output: &Value) -> Option<Value> {
    let is_public = output.get("sensitive").and_then(Value::as_bool) == Some(false);
    Some(output.get("value")?.clone().marked(if is_public { Marks::empty() } else { Marks::SENSITIVE }))
}
