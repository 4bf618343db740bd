// The inside of a worker. Its first message is the `Program`, and each later one is a call.

import { ask } from "../../../pkg/src/ask.js";
import * as api from "../../../pkg/src/index.js";
import type { Program } from "./program.js";

type Own<Call> = Omit<Extract<api.PlaygroundRequest, { call: Call }>, "call"> & { files?: api.Files };

function own<Call extends keyof api.PlaygroundAnswers>(call: Call) {
  return (request: Own<Call>) => ask<api.PlaygroundAnswers[Call]>("playground", { ...request, call } as Own<Call>);
}

let loaded: Promise<void> | undefined;
const server = new api.LanguageServer();
let serverHost = api.memoryHost({});

const calls = {
  check: api.check,
  preview: api.preview,
  evaluate: own("evaluate"),
  test: api.testPolicies,
  survey: own("survey"),
  outline: own("outline"),
  share: own("share"),
  explain: own("explain"),
  simulate: own("simulate"),

  /** `files` are there when they are new to the server. */
  async serve({ messages, files }: { messages: string[]; files?: api.Files }): Promise<string[]> {
    if (files) serverHost = api.memoryHost(files);
    return server.receive(serverHost, messages);
  },
};

export type Calls = typeof calls;
export type Reply = { answer: unknown } | { failure: { message: string; help?: string; isFault: boolean } };

const reply = (message: Reply) => postMessage(message);

function load({ wasm, providers }: Program): Promise<void> {
  const read = (fileName: string) => providers.get(fileName)?.arrayBuffer() ?? Promise.reject("the page lacks it");
  return api.load(wasm, { providers: read });
}

self.onmessage = async ({ data }) => {
  if (!loaded) {
    loaded = load(data);
    return;
  }
  try {
    await loaded;
    reply({ answer: await calls[data.name as keyof Calls](data.request) });
  } catch (error) {
    const { message, help, kind } = error as api.TfgateError;
    reply({ failure: { message, help, isFault: kind !== "could-not-check" } });
  }
};
