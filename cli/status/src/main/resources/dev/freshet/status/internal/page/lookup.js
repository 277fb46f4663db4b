// The form that queries a state. It is shown only if the job serves one.
import {html, show} from './dom.js';

const form = document.querySelector('#lookup form');

async function lookUp({state, key, token}) {
  const reply = await fetch(`api/state/${encodeURIComponent(state)}?key=${encodeURIComponent(key)}`,
    {headers: token ? {Authorization: `Bearer ${token}`} : {}});
  // The value is shown as it came, since JavaScript would round a long number.
  const text = await reply.text();
  return reply.ok ? text : JSON.parse(text).error;
}

form.addEventListener('submit', async event => {
  event.preventDefault();
  show('found', await lookUp(Object.fromEntries(new FormData(form))).catch(() => 'The job does not answer.'));
});

const served = await (await fetch('api/state')).json();
form.elements.state.append(...served.states.map(name => html('option', {}, name)));
document.getElementById('token').hidden = !served.needsToken;
document.getElementById('lookup').hidden = served.states.length === 0;
