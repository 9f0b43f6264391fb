// The one dialog that asks before anything is deleted. The server words the question.

/** @param {URL | string} address */
async function questionAt(address) {
  let problem = "Makespanner does not answer. Check that it is still running.";
  try {
    const reply = await fetch(address);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const question = page.getElementById("question");
    if (question) return question;
    problem = page.getElementById("problem")?.textContent ?? `The request failed with status ${reply.status}.`;
  } catch {
    // the problem is as above
  }
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById("no-question"));
  const refusal = document.importNode(template.content, true);
  refusal.querySelector("p")?.append(problem);
  return refusal;
}

/**
 * Asks the question at an address. Most answers post a form, and so leave the page.
 * @param {URL | string} address
 * @returns {Promise<boolean>} whether the user agreed
 */
export async function confirmed(address) {
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("confirm"));
  dialog.replaceChildren(await questionAt(address));
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue === "yes";
}

// With data-stay, the user comes back to this page; with data-needs-selection, the ticked rows go.
document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.dataset.confirm) return;
  const address = new URL(target.dataset.confirm, location.href);
  if (target.matches("[data-stay]")) address.searchParams.set("back", location.pathname + location.search);
  if (target.matches("[data-needs-selection]")) {
    for (const box of document.querySelectorAll("[data-select]:checked")) address.searchParams.append("id", box.getAttribute("value") ?? "");
  }
  confirmed(address);
});

// The Back button must not bring up a question that was answered.
window.addEventListener("pagehide", () => document.querySelector("dialog")?.close());
