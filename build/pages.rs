//! Reading a `rules.md`, which has a section for each rule. `docs/writing-rules.md` describes the format.

use crate::Result;

const LEVELS: [&str; 3] = ["Error", "Warning", "Note"];
const TIERS: [&str; 3] = ["correctness", "safety", "advice"];

pub struct Chapter {
    pub title: String,
    /// Markdown. Its code blocks belong to every example.
    pub preamble: String,
    pub pages: Vec<Page>,
}

/// The section of one rule.
pub struct Page {
    pub name: String,
    /// One of `LEVELS`.
    pub level: String,
    pub settings: Settings,
    pub summary: String,
    pub why: String,
    /// Markdown, from the first code block or from `Bad:` on.
    pub examples: String,
}

/// Lines such as `- Tier: safety`. Those in the preamble hold for each rule that does not have its own.
#[derive(Clone, Default)]
pub struct Settings {
    pub tier: String,
    pub aliases: Vec<String>,
    pub forbids_waiving_errors: bool,
}

impl Chapter {
    pub fn parse(markdown: &str) -> Result<Chapter> {
        let markdown = markdown.replace("\r\n", "\n");
        let mut sections = markdown.split("\n## ");
        let head = sections.next().and_then(|head| head.strip_prefix("# ")?.split_once('\n'));
        let (title, preamble) = head.ok_or("it must start with a title, as in \"# Title\"")?;
        let mut shared_settings = Settings::default();
        let preamble = shared_settings.take_from(preamble)?;

        let mut pages = Vec::new();
        for section in sections {
            let (name, text) = section.split_once('\n').unwrap_or((section, ""));
            let page = Page::parse(name, text, shared_settings.clone());
            pages.push(page.map_err(|error| format!("the section \"{name}\" {error}"))?);
        }
        Ok(Chapter { title: title.into(), preamble, pages })
    }
}

impl Page {
    fn parse(name: &str, text: &str, mut settings: Settings) -> Result<Page> {
        let Some(bad_example) = text.find("\nBad:\n").filter(|&at| text[at..].contains("\nGood:")) else {
            return Err("needs a line \"Bad:\" and then a line \"Good:\", each with an example below it".into());
        };
        let (prose, examples) = text.split_at(text[..bad_example].find("```").unwrap_or(bad_example));
        let prose = settings.take_from(prose)?;
        let (first_paragraph, why) = prose.split_once("\n\n").ok_or("needs a paragraph that says why it matters")?;
        let Some((level, summary)) = first_paragraph.split_once(": ").filter(|(level, _)| LEVELS.contains(level))
        else {
            return Err("must start with \"Error: \", \"Warning: \" or \"Note: \" and a summary".into());
        };
        if !TIERS.contains(&settings.tier.as_str()) {
            return Err(format!("needs a line \"- Tier: \" with one of {}", TIERS.join(", ")).into());
        }
        Ok(Page {
            name: name.into(),
            level: level.into(),
            settings,
            summary: summary.trim().trim_end_matches('.').replace('\n', " "),
            why: why.trim().into(),
            examples: examples.trim().into(),
        })
    }
}

impl Settings {
    /// Applies the paragraph of settings in some Markdown, and gives back the other paragraphs.
    fn take_from(&mut self, markdown: &str) -> Result<String> {
        let mut other_paragraphs = Vec::new();
        for paragraph in markdown.trim().split("\n\n") {
            if ["- Tier:", "- Aliases:", "- Waivable:"].iter().any(|start| paragraph.starts_with(start)) {
                for line in paragraph.lines() {
                    self.apply(line)?;
                }
            } else {
                other_paragraphs.push(paragraph);
            }
        }
        Ok(other_paragraphs.join("\n\n"))
    }

    fn apply(&mut self, line: &str) -> Result<()> {
        match line.split_once(": ") {
            Some(("- Tier", tier)) => self.tier = tier.into(),
            Some(("- Aliases", aliases)) => self.aliases = aliases.split(", ").map(String::from).collect(),
            Some(("- Waivable", "not as an error")) => self.forbids_waiving_errors = true,
            Some(("- Waivable", "always")) => self.forbids_waiving_errors = false,
            _ => return Err(format!("has the line {line:?}, which is not a setting").into()),
        }
        Ok(())
    }
}
