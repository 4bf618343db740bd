// One simulated run: a bar for each step, and under them what the command line would print.

import type { DeployEvent, Timeline } from "../../../pkg/src/index.js";
import { type Child, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { clock, counted } from "../ui/words.js";

interface Bar {
  label: string;
  start: number;
  end: number;
  kind: "done" | "failed" | "pause";
}

export function drawTimeline(title: string, { events, status, objects }: Timeline): HTMLElement {
  const last = events.at(-1)?.[0];
  const [outcome, total] = last?.event === "done" ? [last.outcome, last.elapsed] : ["", 0];
  const bars = barsOf(
    events.map(([event]) => event),
    status === 0,
  );
  return h(
    "details",
    { class: "run", open: true },
    h(
      "summary",
      {},
      icon(status === 0 ? "pass" : "error"),
      h("strong", {}, `${title}: ${outcome}`),
      h(
        "span",
        { class: "muted end" },
        `${clock(total)} · exit ${status} · ${counted(objects, "object exists", "objects exist")}`,
      ),
    ),
    h(
      "ol",
      { class: "timeline", "aria-label": "Timeline" },
      bars.map((bar) => drawBar(bar, total || 1)),
    ),
    h(
      "pre",
      { class: "transcript" },
      events.map(([{ event }, text]) => h("span", { "data-event": event }, text)),
    ),
  );
}

/** A step lasts until the next step, the pause before another try, or the end. */
function barsOf(events: DeployEvent[], endsWell: boolean): Bar[] {
  const bars: Bar[] = [];
  for (const event of events) {
    const [current, times] = [bars.at(-1), { start: event.elapsed, end: event.elapsed }];
    if (current) current.end = event.elapsed;
    if (current && (event.event === "retry" || (event.event === "done" && !endsWell))) current.kind = "failed";
    if (event.event === "step") bars.push({ label: event.step.replace("_", " "), kind: "done", ...times });
    if (event.event === "retry") bars.push({ label: `wait for try ${event.attempt + 1}`, kind: "pause", ...times });
  }
  return bars;
}

function drawBar({ label, start, end, kind }: Bar, total: number): Child {
  const bar = h("span");
  bar.style.setProperty("--start", String(start / total));
  bar.style.setProperty("--length", String((end - start) / total));
  return h(
    "li",
    { "data-kind": kind },
    h("span", {}, label, kind === "failed" && " ✕"),
    h("span", { class: "track" }, bar),
    h("span", { class: "muted" }, clock(end - start)),
  );
}
