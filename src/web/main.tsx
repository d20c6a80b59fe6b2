import '@fontsource-variable/inter/wght.css';
import { createRoot } from 'react-dom/client';
import { keepPass } from './api.ts';
import { App } from './app.tsx';

keepPass();
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
