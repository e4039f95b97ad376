// Takes the reader back to the link that opened a view: a failure's sheet, a person or a case.
// Without this script, a view leads back to one fixed link.
// views.js.hash must hold the hash of this file.
{
  const viewOf = (element) => element?.closest(".sheets > aside, .person, .case") ?? null;
  const targetOf = (hash) => document.getElementById(hash.slice(1));
  const openView = () => viewOf(targetOf(location.hash));
  // A step has a view, the link that opened it, and the address and position before that.
  const steps = [];

  const restore = (step) => {
    scrollTo(step.x, step.y);
    step.link.focus({ preventScroll: true });
  };

  const close = (view) => {
    const index = steps.findLastIndex((step) => step.view === view);
    if (index < 0) {
      location.hash = view.querySelector(".back").hash;
      return;
    }
    const [step] = steps.splice(index);
    location.hash = step.hash;
    restore(step);
  };

  addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (link.matches(".back")) {
      event.preventDefault();
      close(viewOf(link));
      return;
    }
    const view = viewOf(targetOf(link.hash));
    const open = openView();
    if (!view || view === viewOf(link)) return;
    // The page stays usable around a sheet, and a link there replaces the sheet.
    let hash = location.hash;
    if (open?.matches("aside") && !open.contains(link)) {
      hash = steps.at(-1)?.view === open ? steps.pop().hash : open.querySelector(".back").hash;
    }
    steps.push({ view, link, hash, x: scrollX, y: scrollY });
  });

  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && openView()) close(openView());
  });

  const arrive = () => {
    const view = openView();
    const step = steps.at(-1);
    // The browser's own Back button was used.
    if (step && step.view !== view && targetOf(step.hash) === targetOf(location.hash)) restore(steps.pop());

    // A class's page holds each input once, so a sheet gets a copy when it opens.
    const link = view?.matches("aside") && view.querySelector("a.input");
    if (link) {
      link.className = "";
      link.parentNode.before(targetOf(link.hash).querySelector(".input").cloneNode(true));
    }
    for (const source of view?.closest(".person")?.querySelectorAll(".source") ?? []) {
      const marked = source.querySelector(".bad");
      if (marked && !source.scrollTop) source.scrollTop = marked.offsetTop - source.clientHeight / 2;
    }
  };
  addEventListener("hashchange", arrive);
  arrive();
}
