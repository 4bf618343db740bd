//! A module that is downloaded from a URL: `getter::url//subfolder?query`, in which only the URL is required.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{split_off_subfolder, with_subfolder};

pub const GITHUB: &str = "github.com";
pub const BITBUCKET: &str = "bitbucket.org";
const ESCAPED_IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteModule {
    /// The way to download it, such as `git` or `s3`. Without one, the URL's scheme decides.
    pub getter: Option<String>,
    /// A shorthand such as `github.com/a/b` is expanded here.
    pub url: String,
    /// It is empty for the package's top folder.
    pub subfolder: String,
    pub query: Option<String>,
    /// The value of `ref` in the query, as it is written.
    pub git_ref: Option<String>,
}

impl RemoteModule {
    pub(super) fn parse(written: &str) -> RemoteModule {
        let (address, query) = match written.split_once('?') {
            Some((address, "")) if !address.contains("://") => (address, None),
            Some((address, query)) => (address, Some(query)),
            None => (written, None),
        };
        let (getter, address) = match address.split_once("::") {
            Some((getter, rest)) if getter.chars().all(|c| c.is_ascii_alphanumeric()) => (Some(getter), rest),
            _ => (None, address),
        };
        let (package, subfolder) = split_off_subfolder(address);
        let git_ref = query.unwrap_or_default().split('&').find_map(|pair| pair.strip_prefix("ref="));
        let mut module = RemoteModule {
            getter: getter.map(String::from),
            url: package.into(),
            subfolder: subfolder.into(),
            query: query.map(String::from),
            git_ref: git_ref.map(String::from),
        };
        if !package.contains("://") {
            module.expand_shorthand(package);
        }
        module
    }

    /// Makes a URL of a package that has no scheme, if it is in one of the forms that Terraform knows.
    fn expand_shorthand(&mut self, package: &str) {
        if let Some(rest) = package.strip_prefix("git@")
            && let Some((host, path)) = rest.split_once(':')
        {
            self.query = self.query.as_deref().map(sorted_query);
            self.set_url("git", format!("ssh://git@{host}/{}", path.trim_start_matches('/')));
            return;
        }
        let (host, path) = package.split_once('/').unwrap_or((package, ""));
        let path_parts: Vec<&str> = path.split('/').collect();
        if let (GITHUB, [owner, name, folders @ ..]) = (host, &path_parts[..]) {
            let mut folders = folders.to_vec();
            folders.push(&self.subfolder);
            folders.retain(|folder| !folder.is_empty());
            self.subfolder = folders.join("/");
            self.set_url("git", repository_url(GITHUB, &format!("{owner}/{name}")));
        } else if host == BITBUCKET {
            self.set_url("git", repository_url(BITBUCKET, path));
        } else if host.ends_with("googleapis.com") && path_parts.len() >= 4 {
            self.set_url("gcs", format!("https://www.googleapis.com/{path}"));
        } else if let Some(url) = bucket_url(host, path) {
            self.set_url("s3", url);
        } else if host.is_empty() && !path.is_empty() {
            self.url = format!("file://{package}");
        }
    }

    /// A getter that was written wins over the one that a shorthand implies.
    fn set_url(&mut self, implied_getter: &str, url: String) {
        self.url = url;
        self.getter.get_or_insert_with(|| implied_getter.into());
    }

    pub(super) fn is_in_git(&self) -> bool {
        self.getter.as_deref() == Some("git")
    }

    /// The value of a parameter in the query, unless it is missing or empty.
    pub(super) fn parameter(&self, name: &str) -> Option<String> {
        for parameter in self.query.as_deref()?.split('&') {
            if let Some((key, value)) = parameter.split_once('=')
                && key == name
            {
                return if value.is_empty() { None } else { Some(unescaped(value)) };
            }
        }
        None
    }

    pub(super) fn normal(&self) -> String {
        match &self.getter {
            Some(getter) => self.with_subfolder_and_query(&format!("{getter}::{}", self.url)),
            None => self.with_subfolder_and_query(&self.url),
        }
    }

    /// The other ways to write a git repository: without its scheme, and with or without `.git`.
    pub(super) fn other_spellings(&self) -> Vec<String> {
        if !self.is_in_git() {
            return Vec::new();
        }
        let mut packages = Vec::new();
        if let Some(rest) = self.url.strip_prefix("ssh://git@") {
            let scp_style = format!("git@{}", rest.replacen('/', ":", 1));
            packages.push(scp_style.clone());
            packages.push(format!("git::{scp_style}"));
        }
        if let Some(rest) = self.url.strip_prefix("https://")
            && let Some((host @ (GITHUB | BITBUCKET), path)) = rest.split_once('/')
        {
            packages.push(format!("git::{}", repository_url(host, path)));
            packages.push(rest.into());
            packages.push(rest.trim_end_matches(".git").into());
        }
        packages.iter().map(|package| self.with_subfolder_and_query(package)).collect()
    }

    fn with_subfolder_and_query(&self, package: &str) -> String {
        let address = with_subfolder(package, &self.subfolder);
        match &self.query {
            Some(query) => format!("{address}?{query}"),
            None => address,
        }
    }
}

fn repository_url(host: &str, path: &str) -> String {
    format!("https://{host}/{}.git", path.strip_suffix(".git").unwrap_or(path))
}

/// The URL of an S3 address. Its host may name the bucket before the region, and the URL has the bucket in its path.
fn bucket_url(host: &str, path: &str) -> Option<String> {
    let labels: Vec<&str> = host.strip_suffix(".amazonaws.com")?.split('.').collect();
    match labels[..] {
        [region] => Some(format!("https://{region}.amazonaws.com/{path}")),
        [bucket, region] => Some(format!("https://{region}.amazonaws.com/{bucket}/{path}")),
        [bucket, "s3", region] => Some(format!("https://s3.{region}.amazonaws.com/{bucket}/{path}")),
        _ => None,
    }
}

/// Terraform writes the query of an scp-style address anew: sorted by key, and escaped.
pub(super) fn sorted_query(query: &str) -> String {
    let mut pairs: Vec<(&str, &str)> =
        query.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, ""))).collect();
    pairs.sort_by_key(|(key, _)| *key);
    let pairs: Vec<String> = pairs.iter().map(|(key, value)| format!("{}={}", escaped(key), escaped(value))).collect();
    pairs.join("&")
}

fn escaped(text: &str) -> String {
    utf8_percent_encode(&unescaped(text), ESCAPED_IN_QUERY).to_string().replace("%20", "+")
}

pub(super) fn unescaped(text: &str) -> String {
    percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into()
}
