// Sets up what every page has. Behaviour is attached to the document, so it
// holds for content that htmx brings in later.
import "./churn.js";
import "./deleting.js";
import "./differences.js";
import "./forms.js";
import "./formula.js";
import "./live.js";
import "./queue-editor.js";
import "./selection.js";
import "./upload.js";
