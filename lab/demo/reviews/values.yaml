replicas: 3
memoryLimit: 256Mi
