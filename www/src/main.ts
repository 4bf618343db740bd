import { start } from "./app.js";
import { downloadProgram } from "./core/program.js";
import { forbidRequests } from "./privacy.js";
import { failure } from "./ui/states.js";

try {
  const program = await downloadProgram();
  forbidRequests();
  await start(program);
} catch (error) {
  document.querySelector(".splash p")?.replaceWith(failure(error, "The checker did not load. Reload to try again."));
}
