import { Graph, layout } from '@dagrejs/dagre';
import { type ReactNode, useMemo } from 'react';
import { facts } from '../ui/format.js';

interface Node {
  id: string;
  /** The nodes that it waits for. */
  after: readonly string[];
}

interface Point {
  x: number;
  y: number;
}

interface Drawing {
  width: number;
  height: number;
  corners: Point[];
  edges: { from: string; path: string }[];
}

const BOX = { width: 204, height: 92 };
const ARROW = 9;
const MOST_DRAWN = 30;

interface Props<Item> {
  nodes: readonly Item[];
  isDone?: (id: string) => boolean;
  children: (node: Item) => ReactNode;
}

/** Issues from left to right, each after those that it waits for. Too many to take in so are listed. */
export function PlanGraph<Item extends Node>(props: Props<Item>): ReactNode {
  if (props.nodes.length <= MOST_DRAWN) return <Drawn {...props} />;
  return (
    <ul className="plan-graph plan-list" aria-label="Issues of the plan" tabIndex={0}>
      {props.nodes.map((node) => (
        <li key={node.id}>
          {props.children(node)}
          <span className="small muted truncate">
            {facts(node.id, node.after.length > 0 && `after ${node.after.join(', ')}`)}
          </span>
        </li>
      ))}
    </ul>
  );
}

function Drawn<Item extends Node>({ nodes, isDone, children }: Props<Item>): ReactNode {
  // A change of status moves nothing.
  const shape = JSON.stringify(nodes.map(({ id, after }) => ({ id, after })));
  const { width, height, corners, edges } = useMemo(
    () => draw(JSON.parse(shape) as Node[]),
    [shape],
  );
  return (
    <div className="plan-graph" role="group" aria-label="Dependency graph" tabIndex={0}>
      <div style={{ width, height }}>
        <svg width={width} height={height} aria-hidden>
          {edges.map(({ from, path }, index) => (
            <path key={index} d={path} data-done={isDone?.(from)} />
          ))}
        </svg>
        <ul>
          {nodes.map((node, index) => (
            <li key={node.id} style={{ ...BOX, left: corners[index]?.x, top: corners[index]?.y }}>
              {children(node)}
              {node.after.length > 0 && (
                <span className="unseen">After {node.after.join(', ')}</span>
              )}
            </li>
          ))}
        </ul>
      </div>
    </div>
  );
}

interface DraftProps {
  draft: { title: string; source: string; assignee: string };
  icon?: ReactNode;
}

export function DraftNode({ draft: { title, source, assignee }, icon }: DraftProps): ReactNode {
  return (
    <>
      <span className="strong clamp">{title}</span>
      <span className="row tight small muted">
        {icon}
        <span className="truncate">{facts(source, assignee)}</span>
      </span>
    </>
  );
}

function draw(nodes: readonly Node[]): Drawing {
  if (nodes.length === 0) return { width: 0, height: 0, corners: [], edges: [] };
  // Keys are an agent's words, so the graph knows nodes only by number.
  const numbers = new Map(nodes.map(({ id }, index) => [id, String(index)]));
  const graph = new Graph().setGraph({
    rankdir: 'LR',
    ranksep: 44,
    nodesep: 14,
    ranker: 'tight-tree',
  });
  for (const number of numbers.values()) graph.setNode(number, { ...BOX });
  for (const [index, { after }] of nodes.entries())
    for (const from of after.flatMap((id) => numbers.get(id) ?? []))
      graph.setEdge(from, String(index), {});
  layout(graph);

  const centre = (number: string): Point => graph.node(number) as Point;
  const side = (number: string, direction: number): Point => ({
    x: centre(number).x + (direction * BOX.width) / 2,
    y: centre(number).y,
  });
  const { width = 0, height = 0 } = graph.graph() as Partial<typeof BOX>;
  return {
    width,
    height,
    corners: nodes.map((_, index) => ({
      x: side(String(index), -1).x,
      y: centre(String(index)).y - BOX.height / 2,
    })),
    edges: graph.edges().map((edge) => {
      const bends = (graph.edge(edge) as { points: Point[] }).points.slice(2, -2);
      const tip = side(edge.w, -1);
      const path = arrow([side(edge.v, 1), ...bends, { x: tip.x - ARROW, y: tip.y }]);
      return { from: nodes[Number(edge.v)]?.id ?? '', path };
    }),
  };
}

function arrow(points: readonly Point[]): string {
  const curves = points.map(({ x, y }, index) => {
    const last = points[index - 1];
    if (!last) return `M${x},${y}`;
    const middle = (last.x + x) / 2;
    return `C${middle},${last.y} ${middle},${y} ${x},${y}`;
  });
  return `${curves.join('')}h${ARROW - 1}m-5,-4l5,4l-5,4`;
}
