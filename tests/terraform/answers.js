// Asks one release about recorded cases of either kind.

import { askTerraform } from "../support/ask-terraform.js";
import { isExpression } from "../support/cases.js";
import { planModule } from "./plan-module.js";

/** Each case's "expect", by case. It is `undefined` where the program crashes. */
export async function answersTo(cases, program) {
  const expressions = cases.filter(isExpression);
  const results = await askTerraform(
    expressions.map(({ expr }) => expr),
    program,
  );
  const answers = new Map(expressions.map((each, index) => [each, results[index]]));
  for (const each of cases.filter((each) => !isExpression(each))) answers.set(each, await planModule(each, program));
  return answers;
}
