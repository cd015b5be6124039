title: 凯恩斯消费函数
subtitle: 美国，1970–1979 年
language: zh-Hans

dataset:
  path: data/consumption.csv
  time: year
  source: 《美国总统经济报告》（1984 年）
  labels: {year: 年份, 收入: 可支配收入}
  units: {收入: 十亿美元, 消费: 十亿美元}

transforms:
  - rename: {income: 收入, consumption: 消费}

models:
  keynes:
    label: 线性
    formula: 消费 ~ 收入
    tests:
      # 每个原假设都是凯恩斯某一条件的反面。
      - hypothesis: {null: (Intercept) <= 0, id: alpha, title: "截距 α"}
      - hypothesis: {null: 收入 <= 0, id: above_zero, title: "斜率 β"}
      - hypothesis: {null: 收入 >= 1, id: below_one, title: "斜率 β"}
      - reset
      - breusch_pagan
      - breusch_godfrey
      - jarque_bera
    predict: [{收入: 900}, {收入: 1100}]
  elasticity:
    label: 双对数
    formula: log_消费 ~ log_收入
    transforms:
      - log: [收入, 消费]
    tests: []
  demeaned:
    label: 离差形式
    formula: demean_消费 ~ demean_收入
    transforms:
      - demean: [收入, 消费]
      - origin
    tests: []
  proportional:
    label: 过原点
    formula: 消费 ~ 收入
    transforms: [origin]
    tests: []

# 下面的文字是针对这些结果写的。换用别的数据后若有一条不再成立，生成报告时会给出提示。
expect:
  - keynes.coef.收入 > 0 & keynes.coef.收入 < 1
  - keynes.conf_high.Intercept < 0
  - keynes.tests.above_zero.p_value < 0.05
  - keynes.tests.below_one.p_value > 0.05

outputs:
  - text: |
      凯恩斯认为，收入增加时，人们会把增加额的一部分而非全部用于消费；收入越高，储蓄所占的比例越大。
      本文用美国十年的数据检验这一理论。收入每增加 1 美元，消费相应增加 {{ round(100 * keynes.coef.收入) }} 美分；
      但数据不足以证实真实数值小于 1 美元，而且与储蓄比例上升的论断相悖。

      ## 理论

      记消费为 $C$，可支配收入为 $X$。这一理论最简单的形式是一条直线：

      $$C = \alpha + \beta X + \varepsilon,$$

      其中 $\varepsilon$ 代表影响消费的其他一切因素。斜率 $\beta$ 是边际消费倾向，凯恩斯的第一个论断是 $0 < \beta < 1$。
      平均消费倾向为 $C/X = \alpha/X + \beta$，只有当 $\alpha > 0$ 时，它才随收入上升而下降，这是他的第二个论断。

      ## 数据

      两个序列均为年度数据，按 1972 年不变价格计算，单位为十亿美元。十年间收入从 {{ dataset.columns.收入.min }} 增至
      {{ round(dataset.columns.收入.max, 1) }}，只在 1974 年的衰退中有所下降，消费则紧随其后。
  - data:
      columns: [收入, 消费]
      title: 收入与消费
      caption: 有些讲义把 1975 年的收入印作 847.9，这是 874.9 之误：只有 874.9 才能算出讲义中同时列出的各项平方和。
  - series_plot: [收入, 消费]

  - text: |
      ## 拟合直线

      用最小二乘法估计，得到
  - equation: {model: keynes, symbols: {消费: C, 收入: X}}
  - coefficients: keynes
  - fit_plot: keynes
  - text: |
      总平方和为 {{ keynes.stats.ss_total }}，其中回归平方和为 {{ keynes.stats.ss_model }}，残差平方和为 {{ keynes.stats.ss_residual }}。
      拟合虽好，却不宜高估其意义：任何两个在十年间同时增长的序列都会高度相关。
  - anova: keynes

  - text: |
      ## 检验凯恩斯的条件

      只有当数据拒绝某一条件的反面时，才能说该条件得到支持。因此各项检验都是单侧检验，并以条件的反面为原假设。
  - tests: {model: keynes, keep: [alpha, above_zero, below_one], title: 三个条件的单侧检验}
  - text: |
      - **数据不支持 $\alpha > 0$。**截距为 {{ keynes.coef.Intercept }}，其 95% 置信区间（{{ round(keynes.conf_low.Intercept, 2) }} 至
        {{ round(keynes.conf_high.Intercept, 2) }}）整个位于零以下。这些年里，平均消费倾向是随收入上升的。
        收入为零远在数据范围之外，所以不应把截距理解为没有收入时的消费。
      - **数据有力地支持 $\beta > 0$**，$t = \val{keynes.tests.above_zero.statistic}$。
      - **数据不足以证实 $\beta < 1$。**估计值 {{ round(keynes.coef.收入, 3) }} 虽小于 1，
        但差距不到一个标准误（$p = \val{keynes.tests.below_one.p_value}$）。
        这并不说明凯恩斯错了，只说明十个观测值还无法区分 {{ round(keynes.coef.收入, 2) }} 与 1。

      ## 其他函数形式

      下面用三种变形考察结论在多大程度上取决于方程的形式。
      取对数后，斜率就是弹性：收入每增加 1%，消费相应增加约 {{ round(elasticity.coef.log_收入, 2) }}%。
      弹性大于 1，同样表明平均消费倾向随收入上升。

      把两个变量都减去各自的均值，只会消去截距，其余结果不变，因为最小二乘直线必定经过均值点。
      强制直线过原点则不同：它施加了 $\alpha = 0$ 的约束，斜率降为 {{ round(proportional.coef.收入, 3) }}，接近平均消费倾向。
      其非中心化 $R^2$ 较高，只是因为以零为基准；可比的中心化 $R^2$ 为 {{ round(proportional.stats.r_squared_centered, 3) }}，
      低于含截距时的 {{ round(keynes.stats.r_squared, 3) }}。
  - compare: {models: [keynes, elasticity, demeaned, proportional], title: 消费函数的四种形式}

  - text: |
      ## 检查回归假设

      以上检验都以经典假设为前提，而残差只能用来检验其中的一部分。
  - assumptions: keynes
  - residual_plot: {model: keynes, against: time}
  - qq_plot: keynes

  - text: |
      ## 预测

      当收入为 {{ round(keynes.predictions[2].at.收入) }}（十亿美元）时，消费的预测值为 {{ keynes.predictions[2].fit }}，
      个别值的 95% 预测区间为 {{ keynes.predictions[2].pred_low }} 至 {{ keynes.predictions[2].pred_high }}。
      这一收入高于样本中的任何一年，所以区间比样本中心处更宽，而且须假定这条直线在那里依然成立。
  - predictions: keynes

  - text: |
      ## 结论

      20 世纪 70 年代，美国的收入每增加 1 美元，消费相应增加 {{ round(100 * keynes.coef.收入) }} 美分，
      95% 置信区间为 {{ round(100 * keynes.conf_low.收入) }} 至 {{ round(100 * keynes.conf_high.收入) }} 美分。
      在凯恩斯的三个条件中，$\beta > 0$ 得到支持，$\beta < 1$ 尚无定论，$\alpha > 0$ 则与数据相悖。

      这些结果只描述了一个十年，依据的是两个趋势序列的 {{ keynes.stats.n }} 个观测值。
      而且消费本身就是国民收入的组成部分，因此斜率反映的只是关联，未必等于减税 1 美元所能带来的消费增量。
