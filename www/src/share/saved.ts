// The one thing that is ever stored, and only when the user asks: a link's fragment.

const KEY = "tfgate-playground";

/** A browser may refuse all storage. */
export function saved(): string | undefined {
  try {
    return localStorage.getItem(KEY) ?? undefined;
  } catch {
    return undefined;
  }
}

export function save(fragment: string | undefined): void {
  if (fragment) localStorage.setItem(KEY, fragment);
  else localStorage.removeItem(KEY);
}
