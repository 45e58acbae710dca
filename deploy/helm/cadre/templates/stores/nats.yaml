{{- define "cadre.natsConfig" -}}
{{- $replicas := int .Values.nats.replicas -}}
server_name: $POD_NAME
port: 4222
http_port: 8222
max_payload: 8MB
lame_duck_grace_period: 5s
lame_duck_duration: 30s

jetstream {
  store_dir: /data
  # Without it a write is acknowledged before it is on disk.
  sync_interval: always
}
{{- if gt $replicas 1 }}

cluster {
  name: {{ include "cadre.fullname" . | quote }}
  port: 6222
  # Clients come through the Service, not through pods' addresses.
  no_advertise: true
  authorization { user: route, password: $ROUTE_PASSWORD }
  routes: [{{ range until $replicas }}$ROUTE_{{ . }}, {{ end }}]
}
{{- end }}

system_account: SYSTEM
accounts {
  SYSTEM { users: [{ user: system, password: $SYSTEM_PASSWORD }] }
  CADRE {
    jetstream: enabled
    include users.conf
  }
}
{{- end }}

{{- $nats := dict "root" . "name" "nats" }}
{{- $users := include "cadre.natsUsers" . }}
{{- $config := include "cadre.natsConfig" . }}
{{- $bundled := not .Values.nats.external.url }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "cadre.metadata" $nats | nindent 2 }}
data:
  users.conf: | {{- $users | nindent 4 }}
{{- if $bundled }}
  nats.conf: | {{- $config | nindent 4 }}
---
{{ include "cadre.disruptionBudget" $nats }}
{{- include "cadre.store" (dict
  "root" .
  "name" "nats"
  "ports" (dict "client" 4222 "cluster" 6222 "monitor" 8222)
  "replicas" .Values.nats.replicas
  "checksum" (print $config $users | sha256sum)) }}
          command: [nats-server]
          args: [--config, /etc/nats/nats.conf]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            {{- range concat (include "cadre.services" . | fromYaml | keys | sortAlpha) (list "migrate" "system" "route") }}
            {{- include "cadre.secretVariable" (list (print (upper .) "_SECRET") (include "cadre.secret" $nats) .) | nindent 12 }}
            {{- /* nats-server parses a variable's value, and would take some passwords for numbers. */}}
            - { name: {{ upper . }}_PASSWORD, value: "'$({{ upper . }}_SECRET)'" }
            {{- end }}
            {{- range until (int .Values.nats.replicas) }}
            - name: ROUTE_{{ . }}
              value: "'nats://route:$(ROUTE_SECRET)@{{ include "cadre.name" $nats }}-{{ . }}.{{ include "cadre.host" (dict "root" $ "name" "nats-pods") }}:6222'"
            {{- end }}
          # A roll-out moves on only when this server's streams have caught up.
          startupProbe:
            httpGet: { path: /healthz, port: monitor }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 360
          readinessProbe:
            httpGet: { path: '/healthz?js-server-only=true', port: monitor }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: '/healthz?js-enabled-only=true', port: monitor }
            periodSeconds: 30
            timeoutSeconds: 5
          # It hands over what it leads, and sends its clients away a few at a time.
          lifecycle:
            preStop:
              exec:
                command: [nats-server, --signal, ldm=1]
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /etc/nats, readOnly: true }
      volumes:
        - name: config
          configMap: { name: {{ include "cadre.name" $nats }} }
      {{- include "cadre.spread" $nats | nindent 6 }}
{{- end }}
