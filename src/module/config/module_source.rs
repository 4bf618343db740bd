//! The source of a module call, in the one spelling that Terraform gives it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::registry::{Registry, normal_host};
use crate::files::path;

const GITHUB: &str = "github.com";
const BITBUCKET: &str = "bitbucket.org";
const ESCAPED_IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub struct ModuleSource<'a> {
    pub written: &'a str,
    /// As `terraform init` records it. What Terraform would refuse stays as it is written.
    pub normal: String,
    pub is_in_registry: bool,
}

/// `getter::package//folder?query`, in which only the package is required.
struct Parts {
    getter: Option<String>,
    package: String,
    folder: String,
    query: Option<String>,
}

impl<'a> ModuleSource<'a> {
    pub fn new(written: &'a str, registry: Registry) -> ModuleSource<'a> {
        let source = |normal, is_in_registry| ModuleSource { written, normal, is_in_registry };
        if let Some(folder) = local_folder(written) {
            return source(folder, false);
        }
        let mut parts = Parts::of(written);
        let is_in_registry = parts.is_in_registry();
        if is_in_registry {
            parts.add_host(registry);
        } else {
            parts.expand_shorthand();
        }
        source(parts.text(), is_in_registry)
    }

    /// Whether a call's source is the one that `init` recorded. One with no host leaves that to the program that ran.
    pub fn is_recorded_as(written: &str, recorded: &str) -> bool {
        let [wanted, recorded] = [written, recorded].map(|source| ModuleSource::new(source, Registry::default()));
        let has_host = written.split('/').next().is_some_and(|first| first.contains('.'));
        if wanted.is_in_registry && recorded.is_in_registry && !has_host {
            return wanted.normal.split('/').skip(1).eq(recorded.normal.split('/').skip(1));
        }
        wanted.normal == recorded.normal
    }

    /// The usual ways to write this address, any of which a policy's pattern may have been written for.
    pub fn spellings(&self) -> Vec<String> {
        let mut spellings = vec![self.written.to_string(), self.normal.clone()];
        for registry in Registry::ALL {
            if let Some(short) = self.normal.strip_prefix(&format!("{}/", registry.host())) {
                spellings.push(short.into());
                // OpenTofu's registry has the modules of Terraform's, under the same names.
                spellings.push(format!("{}/{short}", Registry::Terraform.host()));
            }
        }
        spellings.extend(Parts::of(&self.normal).shorthands());
        spellings
    }
}

fn local_folder(written: &str) -> Option<String> {
    let folder = written.replace('\\', "/");
    if !folder.starts_with("./") && !folder.starts_with("../") {
        return None;
    }
    let folder = path::clean(&folder);
    Some(if folder.starts_with("../") { folder } else { format!("./{folder}") })
}

impl Parts {
    fn of(source: &str) -> Parts {
        let (address, query) = match source.split_once('?') {
            Some((address, query)) => (address, Some(query.to_string())),
            None => (source, None),
        };
        let (getter, address) = match address.split_once("::") {
            Some((getter, rest)) if getter.chars().all(|c| c.is_ascii_alphanumeric()) => (Some(getter.into()), rest),
            _ => (None, address),
        };
        let after_scheme = address.find("://").map_or(0, |at| at + "://".len());
        let (package, folder) = match address[after_scheme..].find("//") {
            Some(at) => (&address[..after_scheme + at], &address[after_scheme + at + "//".len()..]),
            None => (address, ""),
        };
        Parts { getter, package: package.into(), folder: folder.into(), query }
    }

    fn text(&self) -> String {
        let mut text = self.package.clone();
        if let Some(getter) = &self.getter {
            text = format!("{getter}::{text}");
        }
        if !self.folder.is_empty() {
            text = format!("{text}//{}", path::clean(&self.folder));
        }
        if let Some(query) = &self.query {
            text = format!("{text}?{query}");
        }
        text
    }

    /// `namespace/name/system`, perhaps after a host.
    fn is_in_registry(&self) -> bool {
        let is_name =
            |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let is_system =
            |word: &str| is_name(word) && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
        let is_host = |word: &str| {
            let host = normal_host(word);
            let (name, port) = host.split_once(':').unwrap_or((&host, "443"));
            name.contains('.')
                && !name.contains('@')
                && port.parse::<u16>().is_ok()
                && host != GITHUB
                && host != BITBUCKET
        };
        let names = match self.package.split('/').collect::<Vec<_>>()[..] {
            [namespace, name, system] => [namespace, name, system],
            [host, namespace, name, system] if is_host(host) => [namespace, name, system],
            _ => return false,
        };
        self.getter.is_none() && self.query.is_none() && is_name(names[0]) && is_name(names[1]) && is_system(names[2])
    }

    fn add_host(&mut self, registry: Registry) {
        self.package = match self.package.split_once('/') {
            Some((host, rest)) if host.contains('.') => format!("{}/{rest}", normal_host(host)),
            _ => format!("{}/{}", registry.host(), self.package),
        };
    }

    /// Turns a package that has no scheme into a URL.
    fn expand_shorthand(&mut self) {
        let package = self.package.clone();
        if package.contains("://") {
            return;
        }
        let (host, path) = package.split_once('/').unwrap_or((&package, ""));
        let (getter, url) = if let Some((host, path)) = package.strip_prefix("git@").and_then(|it| it.split_once(':')) {
            self.query = self.query.as_deref().map(sorted_query);
            (Some("git"), format!("ssh://git@{host}/{}", path.trim_start_matches('/')))
        } else if let (GITHUB, [owner, name, folder @ ..]) = (host, &path.split('/').collect::<Vec<_>>()[..]) {
            let folders = folder.iter().copied().chain([self.folder.as_str()]).filter(|name| !name.is_empty());
            self.folder = folders.collect::<Vec<_>>().join("/");
            (Some("git"), repository_url(GITHUB, &format!("{owner}/{name}")))
        } else if host == BITBUCKET {
            (Some("git"), repository_url(BITBUCKET, path))
        } else if host.ends_with("googleapis.com") && path.split('/').count() >= 4 {
            (Some("gcs"), format!("https://www.googleapis.com/{path}"))
        } else if let Some(url) = bucket_url(host, path) {
            (Some("s3"), url)
        } else if host.is_empty() && !path.is_empty() {
            (None, format!("file://{package}"))
        } else {
            return;
        };
        self.package = url;
        self.getter = self.getter.take().or(getter.map(String::from));
    }

    /// The other ways to write a git repository: without its scheme, and with or without `.git`.
    fn shorthands(self) -> Vec<String> {
        if self.getter.as_deref() != Some("git") {
            return Vec::new();
        }
        let mut packages = Vec::new();
        if let Some(rest) = self.package.strip_prefix("ssh://git@") {
            packages.push(format!("git@{}", rest.replacen('/', ":", 1)));
            packages.push(format!("git::git@{}", rest.replacen('/', ":", 1)));
        }
        if let Some(rest) = self.package.strip_prefix("https://")
            && let Some((host @ (GITHUB | BITBUCKET), path)) = rest.split_once('/')
        {
            packages.push(format!("git::{}", repository_url(host, path)));
            packages.push(rest.into());
            packages.push(rest.trim_end_matches(".git").into());
        }
        let whole = |package| Parts { getter: None, package, folder: self.folder.clone(), query: self.query.clone() };
        packages.into_iter().map(|package| whole(package).text()).collect()
    }
}

fn repository_url(host: &str, path: &str) -> String {
    format!("https://{host}/{}.git", path.strip_suffix(".git").unwrap_or(path))
}

/// An S3 host may name the bucket before the region. The URL has it in the path.
fn bucket_url(host: &str, path: &str) -> Option<String> {
    match host.strip_suffix(".amazonaws.com")?.split('.').collect::<Vec<_>>()[..] {
        [region] => Some(format!("https://{region}.amazonaws.com/{path}")),
        [bucket, region] => Some(format!("https://{region}.amazonaws.com/{bucket}/{path}")),
        [bucket, "s3", region] => Some(format!("https://s3.{region}.amazonaws.com/{bucket}/{path}")),
        _ => None,
    }
}

/// Terraform writes the query of an scp-style address anew: sorted by key, and escaped.
fn sorted_query(query: &str) -> String {
    let escaped = |text: &str| {
        let plain = percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned();
        utf8_percent_encode(&plain, ESCAPED_IN_QUERY).to_string().replace("%20", "+")
    };
    let mut pairs: Vec<_> = query.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, ""))).collect();
    pairs.sort_by_key(|(key, _)| *key);
    pairs.iter().map(|(key, value)| format!("{}={}", escaped(key), escaped(value))).collect::<Vec<_>>().join("&")
}
