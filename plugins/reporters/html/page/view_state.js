// How the reader has set each table and chart. The browser's history keeps it, so that a page comes
// back from Back or a reload as it was left.

const views = new Map((history.state || {}).views);

/** Writes them all to the history's current entry. */
export const storeViews = () => history.replaceState({...history.state, views}, '');

export const savedView = (name) => views.get(name);

export function saveView(name, view) {
  views.set(name, view);
  storeViews();
}
