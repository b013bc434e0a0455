# Termloom's pods may reach each other. Others may reach only the API.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: termloom
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: termloom}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: termloom}
    - ports:
        - port: 8642
